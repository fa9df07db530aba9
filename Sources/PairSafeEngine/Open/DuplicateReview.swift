import PairSafe
import PairSafeBrowsing
import PairSafeMedia
import PairSafeWire

/// Shows each group of copies side by side, and asks which to keep.
struct DuplicateReview: Sendable {
    private static let mostInSight: Int = 12

    let safe: OpenSafe
    let search: ItemSearch
    let trash: UndoableTrash
    let person: WindowPerson
    let desk: FormDesk

    func run() async throws {
        if safe.readsAreSeen {
            let text = tr(
                "This safe is strict. Comparing reads every item, and %s sees that.",
                escapingHiddenCharacters(safe.partner))
            try await desk.ask(
                Form(
                    tr("Find Duplicates?"), text, style: .guarded, buttons: [.cancel, .init(.suggested, tr("Compare"))])
            )
        }
        person.setWork(tr("Comparing"))
        let results = try await search.similar(among: safe.items())
        person.setWork(nil)
        if let reason = results.undecoded.first?.reason {
            person.remark(
                trCount(
                    "%s picture could not be compared.", "%s pictures could not be compared.", results.undecoded.count)
                    + " " + reason.message)
        }
        if results.groups.isEmpty { return person.remark(tr("No duplicates were found.")) }
        for (number, whole) in results.groups.enumerated() {
            // Nothing goes to the trash unseen.
            let group = Array(whole.prefix(Self.mostInSight))
            let form = Form(
                tr("Duplicates, %s of %s", "\(number + 1)", "\(results.groups.count)"),
                tr("Choose the one to keep. The others go to the trash."),
                style: .choosingFigure, figures: try await onOwnThread { group.map(figure) },
                buttons: [
                    .init(.cancel, tr("Stop")), .init(.plain, tr("Keep All")), .init(.suggested, tr("Keep This One")),
                ])
            guard case let reply = try await desk.ask(form), reply.button == 2, group.indices.contains(reply.figure)
            else { continue }
            var items = group.map(\.item)
            items.swapAt(0, reply.figure)
            let spare = try await SpareCopies.of([items], in: safe)
            try await trash.put(spare)
            person.remark(tr("Put %s in the trash.", described(spare)), offersUndo: true)
        }
    }

    private func figure(of member: SimilarResults.Member) -> Form.Figure {
        var pixels: Pixels?
        if case .made(let bitmap) = try? Thumbnails(of: safe, decoder: ConfinedDecoder()).make(for: member.item) {
            pixels = Pixels(bitmap)
        }
        let facts = [member.pixels.map { "\($0.width) × \($0.height)" }, byteCount(member.item.size)].compactMap { $0 }
        return Form.Figure(pixels, caption: shown(member.item.name) + "\n" + facts.joined(separator: ", "))
    }
}
