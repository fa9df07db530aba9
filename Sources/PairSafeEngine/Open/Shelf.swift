import PairSafe
import PairSafeBase
import PairSafeBrowsing
import PairSafeSystem
import PairSafeWire

/// Decides what the grid holds, and keeps that up with the safe.
actor Shelf {
    /// What is needed to fill some cells.
    struct Page: Sendable {
        let edition: Int
        let cells: [(position: Int, entry: GalleryEntry, heading: String, badge: String)]
        let showsPictures: Bool
    }

    /// A wish names cells of what the person saw, which may be a few changes behind.
    private static let editionsKept: Int = 4
    private static let pause: Duration = .milliseconds(250)

    nonisolated let companions: Companions
    private(set) var place: Place = .timeline
    private let safe: OpenSafe
    private let search: ItemSearch
    private let person: WindowPerson
    private let link: WindowLink
    private let changes: ChangeStream
    private var editions: [(number: Int, place: Place, entries: [GalleryEntry])] = []
    private var places: [Place] = []
    private var dates: GalleryDates = GalleryDates()
    private var lengths: [String: Int] = [:]
    private var found: (ids: Set<String>, advice: String)?
    private var searching: Task<Void, Never>?
    private var isDating: Bool = false
    private var dropCount: Int = 0
    /// In a strict safe each picture is a read, so none is fetched until the person asks.
    private var showsPictures: Bool

    init(of safe: OpenSafe, search: ItemSearch, person: WindowPerson, link: WindowLink) {
        (self.safe, self.search, self.person, self.link, companions) = (
            safe, search, person, link, Companions(in: safe)
        )
        (changes, showsPictures) = (ChangeStream(of: safe, following: [.items]), !safe.readsAreSeen)
    }

    var items: [Item] { editions.last?.entries.compactMap(\.item) ?? [] }

    /// `tell` gets the items of each new edition.
    func start(telling tell: @escaping @Sendable ([Item]) async -> Void) async {
        await relist()
        Task { [changes] in
            while let news = try? await onOwnThread({ changes.next(until: SystemScheduler().now + .seconds(1)) }),
                !news.contains(.locked)
            {
                guard !news.isEmpty || isStale || (try? safe.drops().count) != dropCount else { continue }
                await relist()
                await tell(items)
                if !news.isEmpty { try? await Task.sleep(for: Self.pause) }
            }
            searching?.cancel()
            (editions, dates, found) = ([], GalleryDates(), nil)
        }
    }

    func entries(for wish: Wish) -> [GalleryEntry] {
        let entries = editions.first { $0.number == wish.edition }?.entries ?? []
        return wish.positions.filter(entries.indices.contains).map { entries[$0] }
    }

    /// Where the person was, who may be elsewhere by the time that the wish is carried out.
    func place(of wish: Wish) -> Place { editions.first { $0.number == wish.edition }?.place ?? place }

    func page(_ wanted: CellsWanted) -> Page? {
        guard let (number, place, entries) = editions.last, number == wanted.edition else { return nil }
        let cells = wanted.positions.filter(entries.indices.contains).map { position in
            let item = entries[position].item
            let date =
                place.isByDate ? item.flatMap { dates.taken(of: $0) ?? DateTaken(secondsSince1970: $0.modified) } : nil
            return (position, entries[position], spelled(date, as: "%OB %Y"), item.map(badge) ?? "")
        }
        return Page(edition: number, cells: cells, showsPictures: showsPictures)
    }

    func take(_ gesture: Gesture) {
        if gesture.kind == .go, places.indices.contains(gesture.x) { go(to: places[gesture.x]) }
        guard gesture.kind == .search else { return }
        guard let terms = SearchTerms(gesture.text.split(separator: " ").map { Array($0.utf8) }) else {
            if case .search = place { go(to: .timeline) }
            return
        }
        go(to: .search(gesture.text))
        searching = Task {
            // In a strict safe, searching the texts would be a read of every item at each key.
            guard let results = try? await search.search(terms, reach: safe.readsAreSeen ? .names : .whatIsRead),
                !Task.isCancelled
            else { return }
            let missed = results.unread + results.failures.count
            let unread =
                missed == 0
                ? ""
                : trCount("The text of %s item has not been read.", "The text of %s items has not been read.", missed)
            found = (
                Set(results.matches.map(\.item.id)),
                safe.readsAreSeen ? tr("In a strict safe, only names are searched here.") : unread
            )
            refresh()
        }
    }

    /// Returns false for a deed that is not about where to look.
    func take(_ wish: Wish, opening looking: Looking) async -> Bool {
        switch (wish.deed, entries(for: wish).first) {
        case (.previews, _):
            showsPictures = true
            refresh()
        case (.up, _):
            if case .folder(let path) = place {
                go(to: .folder(path.dropLast().lastIndex(of: .slash).map { Array(path[...$0]) } ?? []))
            }
        case (.open, .folder(let path, _)): go(to: .folder(path))
        case (.open, .item(let item)): await looking.open(item, among: items, deeds: place.deeds)
        case (.slideshow, let chosen):
            guard let first = chosen?.item ?? items.first else { break }
            await looking.open(first, among: items, deeds: place.deeds, asSlideshow: true)
        default: return false
        }
        return true
    }

    private var isStale: Bool = false

    private func refresh() {
        isStale = true
        changes.wake()
    }

    private func go(to new: Place) {
        searching?.cancel()
        (place, found) = (new, nil)
        refresh()
    }

    private func badge(of item: Item) -> String {
        let others = companions.followers(of: item).map { Companions.isClip($0) ? tr("Live") : tr("RAW") }
        let length =
            lengths[item.id].map(clockTime(milliseconds:))
            ?? (ItemType(ofName: item.name) == .video ? tr("Video") : nil)
        return ((Favourites.contains(item) ? ["★"] : []) + others + [length].compactMap { $0 }).joined(separator: " ")
    }

    private func relist() async {
        isStale = false
        let (place, found) = (place, found)
        guard
            let (entries, albums, drops) = try? await onOwnThread({ [safe, companions, dates] in
                let all = try safe.items()
                let entries = try Self.entries(
                    in: place, of: safe, among: all, found: found?.ids ?? [], companions, dates)
                return (entries, Set(all.lazy.flatMap(\.albums)).sorted { $0.precedes($1) }, try safe.drops())
            }), safe.lockReason == nil
        else { return }
        (places, dropCount) = (Place.all(withAlbums: albums), drops.count)
        var listing = Listing()
        (listing.edition, listing.count, listing.title) = ((editions.last?.number ?? 0) + 1, entries.count, place.title)
        listing.subtitle = escapingHiddenCharacters(safe.name)
        listing.kept = editions.last.flatMap { $0.place == place ? Self.sharedEnds($0.entries, entries) : nil }
        listing.places = places.map {
            .init(.row, $0.title, hint: $0 == .inbox && dropCount > 0 ? "\(dropCount)" : "", icon: $0.icon)
        }
        listing.place = places.firstIndex { if case .folder = place { $0 == .folder([]) } else { $0 == place } } ?? -1
        listing.deeds =
            [.lock, .cancel, .undo, .messages, .duplicates, .importFiles, .importFolder, .newNote] + place.deeds
        listing.advice = found?.advice ?? ""
        if place == .inbox, !drops.isEmpty {
            listing.deeds += [.acceptInbox] + (drops.contains(where: \.isMine) ? [.discardInbox] : [])
            listing.advice = trCount(
                "%s file waits. Its name shows once you both accept it.",
                "%s files wait. Their names show once you both accept them.", drops.count)
        } else if case .search = place, found == nil {
            listing.advice = tr("Searching…")
        } else if entries.isEmpty {
            listing.advice = (place.adviceIfEmpty + " " + listing.advice).trimmed
            listing.deeds.removeAll { [.emptyTrash, .slideshow].contains($0) }
        } else if !showsPictures {
            listing.deeds.append(.previews)
            listing.advice = tr(
                "This safe is strict: %s sees each picture that you are shown.", escapingHiddenCharacters(safe.partner))
        }
        editions = editions.suffix(Self.editionsKept - 1) + [(listing.edition, place, entries)]
        link.send(listing)
        if place.isByDate { readDates() }
    }

    private func readDates() {
        guard !isDating, !safe.readsAreSeen, case let unread = dates.unread(among: items), !unread.isEmpty else {
            return
        }
        isDating = true
        Task {
            let survey = (try? await DateSurvey.of(unread, in: safe)) ?? DateSurvey()
            dates.learn(survey, of: unread)
            lengths.merge(survey.milliseconds) { $1 }
            if let reason = survey.failures.first?.reason {
                person.remark(
                    trCount(
                        "The date of %s item could not be read.", "The dates of %s items could not be read.",
                        survey.failures.count) + " " + reason.message)
            }
            isDating = false
            refresh()
        }
    }

    private static func entries(
        in place: Place, of safe: OpenSafe, among all: [Item], found: Set<String>, _ companions: Companions,
        _ dates: GalleryDates
    ) throws -> [GalleryEntry] {
        let items: [Item]
        switch place {
        case .inbox: items = []
        case .trash: items = try safe.trashedItems().map(\.item)
        case .search: items = companions.sift(all.filter { found.contains($0.id) }, among: all)
        case .timeline: items = dates.sorted(companions.sift(all, among: all)).reversed()
        case .album(let name):
            items = dates.sorted(companions.sift(all.filter { $0.albums.contains(name) }, among: all)).reversed()
        case .folder(let path):
            return GalleryEntry.level(
                of: path, among: companions.sift(all.filter { $0.name.starts(with: path) }, among: all))
        }
        return items.map(GalleryEntry.item)
    }

    private static func sharedEnds(_ old: [GalleryEntry], _ new: [GalleryEntry]) -> [Int] {
        let start = zip(old, new).prefix { $0.id == $1.id }.count
        return [start, zip(old[start...].reversed(), new[start...].reversed()).prefix { $0.id == $1.id }.count]
    }
}
