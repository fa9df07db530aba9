import PairSafe
import PairSafeBrowsing
import PairSafeMedia
import PairSafeProtocol
import PairSafeSystem
import PairSafeWire

/// The viewer: which item is on the screen, how closely, and with whom.
actor Looking {
    private let safe: OpenSafe
    private let shelf: Shelf
    private let person: WindowPerson
    private let desk: FormDesk
    private let loader: ExhibitLoader
    private let screening: Screening
    private var selection: Selection<Item> = Selection([])
    private var placeDeeds: [Deed] = []
    private var position: ExhibitLoader.Position = ExhibitLoader.Position()
    private var box: Extent = Extent(1_280, 800)
    private var loaded: ExhibitLoader.Loaded?
    private var loading: Task<Void, Never>?
    private var isSlideshow: Bool = false
    private var fellowship: Fellowship = .apart
    private var lastSight: (number: Int, item: String) = (0, "")
    private var isPartnersItem: Bool = false
    private var invitation: Task<Void, Never>?

    init(in safe: OpenSafe, shelf: Shelf, person: WindowPerson, desk: FormDesk) {
        (self.safe, self.shelf, self.person, self.desk) = (safe, shelf, person, desk)
        (loader, screening) = (ExhibitLoader(of: safe), Screening(in: safe, person: person, link: desk.link))
    }

    var item: Item? { selection.chosen }
    private var partner: String { escapingHiddenCharacters(safe.partner) }
    private var clip: Item? { item.flatMap { shelf.companions.followers(of: $0).first(where: Companions.isClip) } }

    func item(seenAs sight: Int) -> Item? { sight == lastSight.number && item?.id == lastSight.item ? item : nil }

    func open(_ item: Item, among items: [Item], deeds: [Deed], asSlideshow: Bool = false) {
        (selection, placeDeeds, isSlideshow) = (Selection(items), deeds, asSlideshow)
        selection.choose(id: item.id)
        if asSlideshow { showSlide(from: selection.index) } else { showNewItem() }
    }

    /// The items of the grid have changed. A follower stays with what the partner shows, wherever that is.
    func follow(_ items: [Item]) {
        guard let before = item else { return }
        // Moving on to a neighbour would be a read that nobody asked for.
        if safe.readsAreSeen, fellowship != .following, !items.contains(where: { $0.id == before.id }) {
            return close()
        }
        selection.follow(fellowship == .following ? ((try? safe.items()) ?? []).filter { $0.id == before.id } : items)
        if item?.id != before.id || item?.quarterTurns != before.quarterTurns {
            showNewItem()
        } else if item != before {
            load()
        }
    }

    func stop() {
        for task in [loading, invitation] { task?.cancel() }
        screening.stop()
        (selection, loaded, position) = (Selection([]), nil, ExhibitLoader.Position())
    }

    func take(_ gesture: Gesture) {
        switch gesture.kind {
        case .resize:
            let new = Extent(
                max(64, min(gesture.x, Picture.largest.width)), max(64, min(gesture.y, Picture.largest.height)))
            if exchange(&box, with: new) != new, item != nil, !screening.isRunning { load() }
        case .pan:
            guard let whole = position.fullSize, !position.zoom.isWhole, fellowship != .following else { return }
            position.zoom.pan(by: [Double(gesture.x), Double(gesture.y)] / 1_000, on: whole, in: box)
            load()
        case .seek: screening.seek(toThousandths: gesture.x)
        case .cover:
            screening.pause()
            // A slideshow behind a cover would read what nobody sees.
            if isSlideshow, fellowship != .following { _ = take(.slideshow) }
            if fellowship == .following, safe.readsAreSeen { carryOut(fellowship.toggle()) }
        case .activity, .go, .search: break
        }
    }

    /// Returns false for a deed that is not the viewer's.
    func take(_ deed: Deed) -> Bool {
        guard let item else { return false }
        switch deed {
        case .close: close()
        case .together where safe.looks.isPossible: carryOut(fellowship.toggle())
        case .together: person.remark(tr("%s needs a newer pairsafe for that.", partner))
        case .next, .previous:
            selection.move(to: selection.index + (deed == .next ? 1 : -1))
            if self.item?.id != item.id { showNewItem() }
        case .nextPage, .previousPage:
            (position.page, position.zoom) = (
                max(1, min(position.page + (deed == .nextPage ? 1 : -1), position.pageCount ?? 1)), Zoom()
            )
            load()
        case .zoomIn, .zoomOut, .zoomWhole:
            screening.stop()
            if let whole = position.fullSize {
                position.zoom.step(by: deed == .zoomIn ? 1 : deed == .zoomOut ? -1 : -.max / 2, on: whole, in: box)
            }
            load()
        case .slideshow:
            isSlideshow.toggle()
            if isSlideshow { showSlide(from: selection.index) } else { load() }
        case .play:
            screening.toggle(clip ?? item, from: clip == nil ? loaded?.exhibit?.motionStart ?? 0 : 0, within: box)
        case .password: Task { await askPassword(of: item) }
        default: return false
        }
        return true
    }

    private func close() {
        (selection, isSlideshow, isPartnersItem) = (Selection([]), false, false)
        showNewItem()
    }

    private func askPassword(of asked: Item) async {
        let form = Form(
            asked.shownName, icon: "dialog-password-symbolic", fields: [.init(.secret, tr("Password"))],
            buttons: [.cancel, .init(.suggested, tr("Open"))])
        guard let password = try? await desk.ask(form, use: { try $0.secret(0) }), item?.id == asked.id else {
            return
        }
        position.password = password
        load()
    }

    private func showSlide(from index: Int) {
        guard let next = Slideshow.slide(in: selection.elements, from: index) else {
            isSlideshow = false
            person.remark(tr("There are no more pictures."))
            return load()
        }
        selection.move(to: next)
        showNewItem()
    }

    private func showNewItem() {
        screening.stop()
        (position, loaded) = (ExhibitLoader.Position(), nil)
        if item == nil, [.inviting, .leading, .following].contains(fellowship) { carryOut(fellowship.toggle()) }
        load()
    }

    private func load() {
        loading?.cancel()
        guard let item, safe.lockReason == nil else { return desk.link.send(Sight()) }
        if fellowship == .leading, let view = position.shared(of: item, isSlideshow: isSlideshow) {
            safe.looks.send(.show(view))
        }
        show(item, isLoading: true)
        let next = selection.elements.dropFirst(selection.index + 1).first
        loading = Task { [position, box] in
            guard let result = await loader.load(item, at: position, within: box, then: next), !Task.isCancelled else {
                return
            }
            (loaded, self.position.pageCount, self.position.fullSize) = (
                result, result.pageCount, result.exhibit?.fullSize
            )
            // A follower learns the size only now, and with it which part is meant.
            if position.fullSize == nil, self.position.fullSize != nil, !position.zoom.isWhole { return load() }
            show(item, isLoading: false)
            // A partner who has refused one read must not be asked again every few seconds.
            if result.failure?.kind == .refused { isSlideshow = false }
            guard isSlideshow, fellowship != .following,
                (try? await Task.sleep(for: .seconds(Slideshow().seconds))) != nil
            else { return }
            showSlide(from: selection.index + 1)
        }
    }

    private func show(_ item: Item, isLoading: Bool) {
        var sight =
            isLoading
            ? Sight() : loaded?.sight(of: item, with: shelf.companions.followers(of: item), partner: partner) ?? Sight()
        if lastSight.item != item.id { lastSight = (lastSight.number + 1, item.id) }
        sight.number = lastSight.number
        (sight.name, sight.isLoading, sight.isZoomed) = (item.shownName, isLoading, !position.zoom.isWhole)
        (sight.isFavourite, sight.isSlideshow) = (Favourites.contains(item), isSlideshow)
        let page = position.pageCount.flatMap { $0 > 1 ? tr("Page %s of %s", "\(position.page)", "\($0)") : nil }
        sight.subtitle =
            page
            ?? (fellowship == .following ? "" : tr("%s of %s", "\(selection.index + 1)", "\(selection.elements.count)"))
        sight.company =
            switch fellowship {
            case .inviting: tr("Waiting for %s to join", partner)
            case .leading: tr("%s is looking with you", partner)
            case .following: isSlideshow ? tr("Following %s’s slideshow", partner) : tr("Following %s", partner)
            case .apart, .invited: ""
            }
        sight.deeds = [.lock, .cancel, .undo, .close, .together] + (loaded?.deeds(hasClip: clip != nil) ?? [])
        if fellowship != .following {
            sight.deeds += placeDeeds.filter { ![.open, .up, .emptyTrash].contains($0) }
            sight.deeds +=
                (selection.index > 0 ? [.previous] : [])
                + (selection.index < selection.elements.count - 1 ? [.next] : [])
            sight.deeds +=
                (position.fullSize == nil ? [] : [.zoomIn, .zoomOut, .zoomWhole])
                + (page == nil ? [] : [.nextPage, .previousPage])
        }
        if safe.lockReason == nil { desk.link.send(sight) }
    }

    // Looking together.

    func listenToPartner() {
        // Only the latest views matter, and a partner must not be able to fill our memory with them.
        let (steps, continuation) = AsyncStream.makeStream(of: SharedLook.self, bufferingPolicy: .bufferingNewest(64))
        safe.looks.listen { continuation.yield($0) }
        safe.whenLocked { continuation.finish() }
        Task { for await step in steps { carryOut(fellowship.receive(step)) } }
    }

    private func carryOut(_ effects: [Fellowship.Effect]) {
        for effect in effects {
            switch effect {
            case .send(let step): safe.looks.send(step)
            case .ask: invitation = Task { await askToFollow() }
            case .withdrawQuestion: invitation?.cancel()
            case .lead: break
            case .partnerLeft: person.remark(tr("%s is not looking with you.", partner))
            case .show(let view): return follow(view)
            }
        }
        guard !effects.isEmpty, fellowship != .following, item != nil else { return }
        if isPartnersItem { close() } else { load() }
    }

    private func askToFollow() async {
        let text = tr("Your window then shows the picture that %s shows.", partner)
        let form = Form(
            tr("Look Together With %s?", partner),
            safe.readsAreSeen ? text + " " + tr("Each counts as a read of yours.") : text,
            icon: "system-users-symbolic", style: .guarded,
            buttons: [.init(.cancel, tr("Not Now")), .init(.suggested, tr("Follow"))])
        let isYes = (try? await desk.ask(form)) != nil
        if !Task.isCancelled { carryOut(fellowship.answer(isYes: isYes)) }
    }

    private func follow(_ view: SharedLook.View) {
        if item?.id != view.item.hex {
            guard let shown = try? safe.items().first(where: { $0.id == view.item.hex }) else {
                return person.remark(tr("%s is looking at something that is not here.", partner))
            }
            screening.stop()
            (selection, position, loaded, placeDeeds) = (Selection([shown]), ExhibitLoader.Position(), nil, [])
        }
        position.follow(view)
        (isSlideshow, isPartnersItem) = (view.isSlideshow, true)
        load()
    }
}
