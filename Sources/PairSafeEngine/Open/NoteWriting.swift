import PairSafe
import PairSafeBase
import PairSafeSystem
import PairSafeWire

/// Typing a short text, or changing one.
struct NoteWriting {
    let safe: OpenSafe
    let desk: FormDesk

    func write(in folder: [UInt8], replacing old: Item?) async throws {
        let field = Form.Field(
            .lines, tr("Text"),
            text: try await onOwnThread { [safe] in try old.map { try Self.text(of: $0, in: safe) } ?? "" })
        let form = Form(
            old?.shownName ?? tr("New Note"), fields: old == nil ? [.init(.text, tr("Name")), field] : [field],
            buttons: [.cancel, .init(.suggested, tr("Save"))])
        try await desk.ask(form) { reply in
            let text = reply.values[reply.values.count - 1].typed
            guard text.bytes.count <= Limits.noteBytes else {
                throw PairSafeError.usage(tr("A note has at most 64 KiB."))
            }
            let done = Monitor(0, on: SystemScheduler())
            _ = try await safe.add(named: old?.name ?? folder + reply.name(0).utf8, replacing: old) { buffer, _ in
                done.withLock { done in
                    let part = UnsafeRawBufferPointer(rebasing: text.bytes[done...].prefix(buffer.count))
                    buffer.copyMemory(from: part)
                    done += part.count
                    return part.count
                }
            }
        }
    }

    private static func text(of item: Item, in safe: OpenSafe) throws -> String {
        let reader = try safe.reader(of: item)
        guard reader.size <= Limits.noteBytes,
            let text = try reader.withBytes(at: 0, count: reader.size, { String(validating: $0, as: UTF8.self) }),
            !text.utf8.contains(0)
        else { throw PairSafeError.usage(tr("Only a short text in UTF-8 can be changed here.")) }
        return text
    }
}
