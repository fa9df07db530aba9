import PairSafe
import PairSafeBrowsing

/// The items that a command's names and filters choose. Every command that takes the filters of `ls` goes through this.
struct ItemChoice {
    let filter: ItemFilter
    private let safe: OpenSafe
    private let frontEnd: any FrontEnd

    init(_ arguments: Arguments, in safe: OpenSafe, on frontEnd: any FrontEnd) throws {
        (self.safe, self.frontEnd) = (safe, frontEnd)
        filter = try ItemFilter(arguments, partner: safe.partner, you: safe.personsName)
    }

    /// What names are looked up in: the safe, or the album of `--album`, which must exist.
    func tree(naming words: [Word]) throws -> ItemTree {
        guard let album = filter.album else { return try ItemTree(of: safe, naming: words, for: frontEnd) }
        return try ItemTree(of: safe, album: album, for: frontEnd)
    }

    /// With no words, all that pass. `tree` is for items other than those of the safe, such as the trash.
    func items(named words: [Word], in tree: ItemTree? = nil) async throws -> [Item] {
        try await itemsAndDates(named: words, in: tree).items
    }

    /// For a command that acts on them. Nil, once that has been said, if the filters leave none.
    func itemsToActOn(named words: [Word], in tree: ItemTree? = nil) async throws -> [Item]? {
        let items = try await items(named: words, in: tree)
        guard items.isEmpty, filter.narrows else { return items }
        frontEnd.show(.notice("no-match", "No item is like that, so nothing was done."))
        return nil
    }

    /// The dates taken are nil unless a filter needed them.
    func itemsAndDates(named words: [Word], in tree: ItemTree? = nil) async throws -> (
        items: [Item], dates: DateSurvey?
    ) {
        var tree = try tree ?? self.tree(naming: words)
        var items = words.isEmpty ? tree.items : try tree.select(words)
        if filter.narrows { items = items.filter(filter.passes) }
        let dates = filter.needsDates ? try await datesTaken(of: items) : nil
        return (filter.arranged(items, survey: dates), dates)
    }

    private func datesTaken(of items: [Item]) async throws -> DateSurvey {
        let survey = try await DateSurvey.of(items, in: safe)
        let consequence = filter.period == nil ? "" : ", so --taken may leave them out"
        for (reason, failures) in Dictionary(grouping: survey.failures, by: \.reason.message).sorted(by: {
            $0.key < $1.key
        }) {
            let text =
                "The dates in \(counted(failures.count, "item")) could not be read\(consequence): \(someNames(of: failures.map(\.item))). \(reason)"
            report("dates-unread", text, count: failures.count, tone: .warning)
        }
        if !survey.undated.isEmpty, !filter.wantsUndated {
            let (count, fate) = (survey.undated.count, filter.period == nil ? "put last" : "left out")
            let text =
                "No date was found for \(counted(count, "item")), which \(count == 1 ? "is" : "are") \(fate). \"ls --taken none\" lists such items, and \"date\" gives them one."
            report("undated", text, count: count, tone: .news)
        }
        return survey
    }

    private func report(_ code: String, _ text: String, count: Int, tone: Output.Tone) {
        frontEnd.show(Output(JSONEvent("notice", ["code": code, "message": text, "items": count]), [text], tone: tone))
    }
}

extension ItemTree {
    /// A person's names are taken as they most likely meant them, and a script's to the letter.
    init(of safe: OpenSafe, album: [UInt8], for frontEnd: any FrontEnd) throws {
        try self.init(of: safe, album: album, isForPerson: frontEnd.isInteractive)
    }

    /// Good for looking up these words, and no others. Without any, it is the whole safe.
    init(of safe: OpenSafe, naming words: [Word], destination: Word? = nil, for frontEnd: any FrontEnd) throws {
        self = try Excerpt(naming: words, destination: destination, isForPerson: frontEnd.isInteractive).tree(of: safe)
    }

    /// `lister` is the command that shows these items.
    init(_ items: [Item], listedBy lister: String, for frontEnd: any FrontEnd) {
        self.init(items)
        (self.lister, isForPerson) = (lister, frontEnd.isInteractive)
    }
}

extension Arguments {
    /// True if an option leaves items out. `--sort` does not, so it never makes a command without names act on all.
    var narrowsItems: Bool { ItemFilter.options.contains { $0 != .sort && has($0) } }

    /// Whom `--by` names: `you` or `partner`, or one of `others`.
    func person(partner: String, you: String?, or others: [LogEntry.Actor] = []) throws -> LogEntry.Actor? {
        guard let typed = value(of: .by).map(readable) else { return nil }
        var names: [(name: String?, actor: LogEntry.Actor)] = [
            (partner, .partner), ("partner", .partner), ("you", .you), ("me", .you), (you, .you),
        ]
        names += others.map { ($0.rawValue, $0) }
        guard
            let meant = names.first(where: { $0.name == typed })
                ?? names.first(where: { $0.name?.isSpelledLike(typed) == true })
        else { throw PairSafeError.usage("--by takes \"you\" or \"\(partner)\".") }
        return meant.actor
    }
}

extension ItemFilter {
    static let options: [Option] = [.album, .type, .size, .by, .taken, .sort]

    init(_ arguments: Arguments, partner: String, you: String? = nil) throws {
        self.init()
        func text(_ option: Option) -> String? { arguments.value(of: option).map(readable) }
        album = arguments.value(of: .album)
        types = text(.type)?.lowercased().split(separator: ",").map { String($0.drop { $0 == "." || $0 == " " }) } ?? []
        // It would let every item pass.
        if arguments.has(.type), types.isEmpty {
            throw PairSafeError.usage("--type takes a type or an ending, such as picture or jpg.")
        }
        sizes = try text(.size).map(Self.sizes)
        wantsUndated = text(.taken)?.lowercased() == "none"
        period = wantsUndated ? nil : try text(.taken).map(Self.period)
        isMine = try arguments.person(partner: partner, you: you).map { $0 == .you }
        guard let order = Order(rawValue: text(.sort) ?? "name") else {
            throw PairSafeError.usage("--sort takes one of: \(Order.allCases.map(\.rawValue).joined(separator: ", ")).")
        }
        self.order = order
    }
}
