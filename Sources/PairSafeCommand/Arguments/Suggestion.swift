import PairSafe

/// The candidate that a mistyped word most likely meant, if any is close.
func closest(to word: String, among candidates: [String]) -> String? {
    let typed = Array(word.lowercased().utf8.prefix(64))
    let tolerance = typed.count < 5 ? 1 : 2
    let nearest = candidates.map { (name: $0, distance: editDistance(typed, Array($0.utf8))) }
        .min { $0.distance < $1.distance }
    if let nearest, nearest.distance <= tolerance { return nearest.name }
    return typed.count < 3 ? nil : candidates.first { $0.utf8.starts(with: typed) }
}

/// Counts insertions, deletions, replacements and swaps of neighbours.
private func editDistance(_ first: [UInt8], _ second: [UInt8]) -> Int {
    var rows = [Array(0...second.count)]
    for (row, left) in first.enumerated() {
        var costs = [row + 1]
        for (column, right) in second.enumerated() {
            var cost = min(rows[row][column + 1] + 1, costs[column] + 1, rows[row][column] + (left == right ? 0 : 1))
            if row > 0, column > 0, left == second[column - 1], right == first[row - 1] {
                cost = min(cost, rows[row - 1][column - 1] + 1)
            }
            costs.append(cost)
        }
        rows.append(costs)
    }
    return rows[first.count][second.count]
}

extension CommandTable {
    static func unknown(_ word: String) -> PairSafeError {
        let advice = (synonyms[word.lowercased()] ?? closest(to: word, among: allCases.map(\.rawValue))).map {
            "Did you mean \"\($0)\"?"
        }
        return PairSafeError(
            .usage, "unknown-command",
            "There is no command \"\(word)\". " + (advice ?? "\"\(prefix)help\" lists the commands."))
    }
}
