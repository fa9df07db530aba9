import PairSafe

/// Chooses items and orders them.
package struct ItemFilter {
    package enum Order: String, CaseIterable {
        case name, size, added, modified, taken
    }

    package var album: [UInt8]?
    /// Each is a type or an ending, in lower case.
    package var types: [String] = []
    package var sizes: ClosedRange<Int>?
    package var isMine: Bool?
    /// Of `DateTaken.number`.
    package var period: ClosedRange<Int>?
    /// Only the pictures and videos that have no date.
    package var wantsUndated: Bool = false
    package var order: Order = .name

    package init() {}

    /// False if every item passes, whatever it is.
    package var narrows: Bool {
        album != nil || !types.isEmpty || sizes != nil || isMine != nil || period != nil || wantsUndated
    }
    package var needsDates: Bool { period != nil || wantsUndated || order == .taken }

    /// Leaves the date taken aside, so that only the items that pass need be read.
    package func passes(_ item: Item) -> Bool {
        album.map(item.albums.contains) != false && sizes?.contains(item.size) != false
            && (isMine == nil || isMine == item.isMine)
            && (types.isEmpty || types.contains { ItemType.names(item.name, word: $0) })
    }

    /// Sizes fall and dates rise. Items without a date taken come last.
    package func arranged(_ items: [Item], survey: DateSurvey?) -> [Item] {
        let dates = survey?.dates.mapValues(\.date) ?? [:]
        var items = items
        if let period { items.removeAll { dates[$0.id].map { period.contains($0.number) } != true } }
        if wantsUndated, let survey {
            let undated = Set((survey.undated + survey.failures.map(\.item)).map(\.id)).subtracting(dates.keys)
            items.removeAll { !undated.contains($0.id) }
        }
        let key: (Item) -> Int64
        switch order {
        case .name: return items
        case .size: key = { -Int64($0.size) }
        case .added: key = \.added
        case .modified: key = \.modified
        case .taken: key = { dates[$0.id].map { Int64($0.number) } ?? .max }
        }
        return items.indices.map { (key(items[$0]), $0) }.sorted(by: <).map { items[$0.1] }
    }

    /// "10M..", "..500k", "1M..2.5M".
    package static func sizes(_ text: String) throws -> ClosedRange<Int> {
        func bytes(_ bound: Substring) -> Int? {
            let number = bound.prefix { $0.isASCII && $0.isNumber || $0 == "." }
            let unit = bound.dropFirst(number.count).lowercased()
            let power = ["", "k", "m", "g", "t"].firstIndex { $0 == unit || $0 + "b" == unit }
            guard let power, let amount = Double(number) else { return nil }
            return Int(exactly: (0..<power).reduce(amount) { amount, _ in amount * 1_000 }.rounded())
        }
        guard let (from, to) = bounds(of: text), let low = from.isEmpty ? 0 : bytes(from),
            let high = to.isEmpty ? .max : bytes(to), low <= high
        else { throw PairSafeError.usage("--size takes a range, such as 10M.. or ..500k or 1M..5M.") }
        return low...high
    }

    /// "2024", "2024-06..2024-08-15", "..2019". Both ends are inside.
    package static func period(_ text: String) throws -> ClosedRange<Int> { try period(text, of: "--taken") }

    package static func period(_ text: String, of option: String) throws -> ClosedRange<Int> {
        func number(_ bound: Substring, filledWith digit: String) -> Int? {
            let parts = bound.isEmpty ? [] : bound.split(separator: "-", omittingEmptySubsequences: false)
            let limits: [(digits: Int, values: ClosedRange<Int>)] = [(4, 1000...9999), (2, 1...12), (2, 1...31)]
            let isDate = zip(parts, limits).allSatisfy { part, limit in
                part.count == limit.digits && part.allSatisfy(\.isNumber)
                    && Int(part).map(limit.values.contains) == true
            }
            guard isDate, parts.count <= limits.count else { return nil }
            let digits = parts.joined()
            return Int(digits + String(repeating: digit, count: DateTaken.digitCount - digits.count))
        }
        let (from, to) = bounds(of: text) ?? (text[...], text[...])
        guard let low = number(from, filledWith: "0"), let high = number(to, filledWith: "9"), low <= high else {
            throw PairSafeError.usage("\(option) takes a date or a range, such as 2024 or 2024-06..2024-08-15.")
        }
        return low...high
    }

    private static func bounds(of text: String) -> (Substring, Substring)? {
        text.indices.first { text[$0...].hasPrefix("..") }.map { (text[..<$0], text[$0...].dropFirst(2)) }
    }
}
