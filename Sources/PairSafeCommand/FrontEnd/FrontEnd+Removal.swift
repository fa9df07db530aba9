import PairSafe
import PairSafeBase

extension FrontEnd {
    /// Throws unless the person agrees. At a terminal, a habit of saying yes must not be enough for many items.
    func confirmRemoval(of count: Int, asking question: String, topic: String = "remove") async throws {
        guard isInteractive, count > Limits.removalsByOneYes else {
            guard await ask(Query(topic: topic, text: question)) == .yes else { throw PairSafeError.nothingRemoved }
            return
        }
        let text = "\(question) To remove all \(count), type their number:"
        guard await ask(Query(topic: topic, text: text, form: .line)) == .text(String(count)) else {
            throw PairSafeError(.refused, "not-confirmed", "You did not type \(count). Nothing was removed.")
        }
    }
}

extension PairSafeError {
    static let nothingRemoved: PairSafeError = PairSafeError(.refused, "not-confirmed", "Nothing was removed.")
}
