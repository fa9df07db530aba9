import PairSafe
import PairSafeBrowsing
import PairSafeSystem

/// The rows below a scene that tell of the chosen item.
final class DetailsPane {
    private static let height: Int = 11
    private static let labelWidth: Int = 10

    private let safe: OpenSafe
    private let bell: WakeUpPipe
    private var dating: (id: String, errand: Errand<DateSurvey>)?

    init(safe: OpenSafe, bell: WakeUpPipe) {
        self.safe = safe
        self.bell = bell
    }

    /// The pane gets no room in a window of a few rows.
    static func split(_ area: Box) -> (scene: Box, pane: Box?) {
        let (width, rest) = (area.size.width, max(2, area.size.height - height))
        guard rest < area.size.height else { return (area, nil) }
        return (
            Box(left: area.left, top: area.top, width: width, height: rest),
            Box(left: area.left, top: area.top + rest, width: width, height: area.size.height - rest)
        )
    }

    func panel(for item: Item?, with others: [Item], kind: String, in box: Box) -> Panel {
        guard let item else { return .note("Choose an item to see its details.", in: box) }
        let details = ItemDetails(
            of: item, kind: kind, survey: survey(of: item), with: others, partner: safe.partner, date: localDate)
        let room = max(1, box.size.width - Self.labelWidth)
        return .rows(
            [""] + details.facts.map { padded(" " + $0.label, to: Self.labelWidth) + shortened($0.value, to: room) })
    }

    /// The item is on the screen, so a strict safe has read it already.
    private func survey(of item: Item) -> DateSurvey? {
        if dating?.id != item.id {
            dating = (
                item.id,
                Errand(bell: bell) { [safe] in try await DateSurvey.of([item], in: safe) }
            )
        }
        return try? dating?.errand.result?.get()
    }
}
