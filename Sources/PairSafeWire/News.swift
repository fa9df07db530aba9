/// A sentence that needs no answer.
package struct Remark: Packet {
    package var text: String = ""
    package var offersUndo: Bool = false

    package init() {}
    package init(_ text: String, offersUndo: Bool = false) { (self.text, self.offersUndo) = (text, offersUndo) }
    package mutating func pass(through wire: inout Wire) { wire.pass(&text, &offersUndo) }
}

/// How far long work is. An empty text ends it.
package struct Labour: Packet {
    package var text: String = ""
    package var thousandths: Int = 0
    package var isCancellable: Bool = false

    package init() {}
    package mutating func pass(through wire: inout Wire) { wire.pass(&text, &thousandths, &isCancellable) }
}

/// Says that a safe is open. The window shows one only for as long as these keep coming.
package struct Heartbeat: Packet {
    package static let interval: Duration = .milliseconds(100)
    package static let patience: Duration = .milliseconds(1_500)

    package var presence: String = ""
    package var isLinkSlow: Bool = false

    package init() {}
    package mutating func pass(through wire: inout Wire) { wire.pass(&presence, &isLinkSlow) }
}

/// The safe has locked.
package struct Blank: Packet {
    package init() {}
    package mutating func pass(through wire: inout Wire) {}
}

/// What the grid holds. The window learns of single cells only as they come into sight.
package struct Listing: Packet {
    /// Cells are named by their places in one edition.
    package var edition: Int = 0
    package var count: Int = 0
    /// How many cells at each end are as they were, so that the scrolling and the selection can stay. Nil in a new place.
    package var kept: [Int]?
    package var title: String = ""
    package var subtitle: String = ""
    /// What to say if there are no cells, or else above them.
    package var advice: String = ""
    package var places: [Form.Button] = []
    package var place: Int = 0
    package var deeds: [Deed] = []

    package init() {}

    package mutating func pass(through wire: inout Wire) {
        wire.pass(&edition, &count, &kept)
        wire.pass(&title, &subtitle, &advice)
        wire.pass(&places, &place, &deeds)
    }
}

package struct Cell: Packet {
    package var edition: Int = 0
    package var position: Int = 0
    package var name: String = ""
    package var icon: String = ""
    package var badge: String = ""
    /// Its month, in a timeline.
    package var heading: String = ""
    package var pixels: Pixels?
    /// False while a better picture may still come.
    package var isFinal: Bool = false

    package init() {}

    package mutating func pass(through wire: inout Wire) {
        wire.pass(&edition, &position, &name)
        wire.pass(&icon, &badge, &heading)
        wire.pass(&pixels, &isFinal)
    }
}

/// What the viewer shows. Without deeds, the viewer closes.
package struct Sight: Packet {
    /// Each item in turn has a new one, so that a deed meant for one cannot hit the next.
    package var number: Int = 0
    package var name: String = ""
    package var subtitle: String = ""
    package var details: [Form.Field] = []
    package var pixels: Pixels?
    package var text: String?
    /// In place of those two.
    package var message: String = ""
    package var isLoading: Bool = false
    package var isZoomed: Bool = false
    package var isFavourite: Bool = false
    package var isSlideshow: Bool = false
    /// Who leads or follows.
    package var company: String = ""
    package var deeds: [Deed] = []

    package init() {}

    package mutating func pass(through wire: inout Wire) {
        wire.pass(&number)
        wire.pass(&name, &subtitle, &details)
        wire.pass(&pixels, &text, &message)
        wire.pass(&isLoading, &isZoomed, &isFavourite)
        wire.pass(&isSlideshow, &company, &deeds)
    }
}

/// Where a video stands, and perhaps a new frame.
package struct Footage: Packet {
    package var pixels: Pixels?
    package var thousandths: Int = 0
    package var clock: String = ""
    package var isPaused: Bool = false

    package init() {}

    package mutating func pass(through wire: inout Wire) {
        wire.pass(&pixels, &thousandths)
        wire.pass(&clock, &isPaused)
    }
}
