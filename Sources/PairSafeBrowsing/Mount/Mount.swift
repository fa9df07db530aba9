import Glibc
import PairSafe
import PairSafeMedia
import PairSafeSystem

/// A read-only view of an open safe in a folder. It goes by itself at the lock, and when export is turned off.
package final class Mount: Sendable {
    package enum Ending: Sendable {
        case asked, locked, exportTurnedOff
        /// Someone ran `umount` or `fusermount3 -u`.
        case unmountedElsewhere
    }

    /// All that can be checked before the partner is asked.
    package struct Plan: Sendable {
        fileprivate let mounter: Mounter
        fileprivate let folder: [UInt8]

        /// `folder` must be empty, or missing from a folder that exists. Blocks.
        package init(on folder: [UInt8]) throws(PairSafeError) {
            (mounter, self.folder) = (try Mounter(), folder)
            MountTable.clearDeadMounts()
            let isMounted = resolved(folder).map(MountTable.entries.map(\.folder).contains) ?? false
            if isMounted { throw unusable(folder, "a safe is mounted there") }
            let names: [[UInt8]]
            do {
                names = try Folder.current.folder(folder, followingLink: true).names()
            } catch {
                let name = folder.reversed().drop { $0 == UInt8(ascii: "/") }
                let parent = Array(name.drop { $0 != UInt8(ascii: "/") }.reversed()) + ".".utf8
                if error.isMissing, access(parent.terminated, W_OK) == 0 { return }
                throw unusable(folder, error.description)
            }
            guard names.isEmpty else { throw unusable(folder, "it is not empty") }
        }
    }

    /// Absolute, and without links.
    package let folder: [UInt8]
    private let stop: Doorbell
    private let state: Monitor<(isAsked: Bool, isGone: Bool)> = Monitor((false, false), on: SystemScheduler())

    /// Blocks. A folder that this makes, it also removes.
    package init(_ safe: OpenSafe, as plan: Plan, permit: ExportPermit, whenGone: @escaping @Sendable (Ending) -> Void)
        throws(PairSafeError)
    {
        do { stop = try Doorbell() } catch { throw .system(error, while: "mount") }
        let isMade = mkdir(plan.folder.terminated, 0o700) == 0
        guard let folder = resolved(plan.folder) else { throw unusable(plan.folder, "it cannot be made") }
        self.folder = folder
        let device: Handover<File>
        do {
            device = Handover(try plan.mounter.mount(on: folder))
        } catch {
            if isMade { rmdir(folder.terminated) }
            throw error
        }
        let entry = MountTable.entries.last { $0.folder == folder }
        SystemScheduler().spawn("mount") { [stop, state] in
            let server = device.take().map {
                FuseServer(device: $0, tree: SafeTree(safe: safe, permit: permit))
            }
            safe.changes.add(stop) { if $0 == .locked || ($0 == .rules && !permit.isValid) { stop.ring() } }
            server?.serve(until: stop)
            safe.changes.remove(stop)
            // If someone unmounted ours, the folder may hold another mount by now.
            let isThere = MountTable.entries.contains { $0 == entry }
            _ = consume server
            if isThere { plan.mounter.detach(folder) }
            if isMade { rmdir(folder.terminated) }
            let unasked: Ending = isThere ? .exportTurnedOff : .unmountedElsewhere
            whenGone(safe.lockReason != nil ? .locked : state.withLock { $0.isAsked } ? .asked : unasked)
            state.update { $0.isGone = true }
        }
    }

    deinit { stop.ring() }

    package var isGone: Bool { state.withLock { $0.isGone } }

    /// Blocks until the folder is free. Files that programs still hold open fail from then on.
    package func unmount() {
        state.withLock { $0.isAsked = true }
        stop.ring()
        state.wait { $0.isGone ? () : nil }
    }
}

/// Passes a value to a thread without the thread's closure keeping it alive.
final class Handover<Value: Sendable>: Sendable {
    private let value: Monitor<Value?>

    init(_ value: Value) { self.value = Monitor(value, on: SystemScheduler()) }

    func take() -> Value? { value.withLock { $0.take() } }
}

private func resolved(_ path: [UInt8]) -> [UInt8]? {
    guard let text = realpath(path.terminated, nil) else { return nil }
    defer { free(text) }
    return Array(UnsafeRawBufferPointer(start: text, count: strlen(text)))
}

private func unusable(_ folder: [UInt8], _ reason: String) -> PairSafeError {
    let name = String(decoding: folder, as: UTF8.self)
    return PairSafeError(.failed, "bad-folder", "Cannot mount on \(name): \(reason). Name an empty or a new folder.")
}
