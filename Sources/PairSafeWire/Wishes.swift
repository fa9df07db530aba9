/// What a person can do in an open safe. Each is an action of the window, named by its raw value.
package enum Deed: String, WiredCase {
    case lock, cancel, undo, messages, up, previews, duplicates, together
    case importFiles, importFolder, newNote, acceptInbox, discardInbox, emptyTrash
    case open, rename, move, file, unfile, favourite, redate, rotate, trash, restore, remove, export
    case close, next, previous, nextPage, previousPage, zoomIn, zoomOut, zoomWhole, slideshow, play, editNote, password

    /// In the grid, these need a selection.
    package var needsItems: Bool {
        [.open, .rename, .move, .file, .unfile, .favourite, .redate, .rotate, .trash, .restore, .remove, .export]
            .contains(self)
    }
}

package struct Wish: Packet {
    package var deed: Deed = .lock
    package var edition: Int = 0
    /// The number of the sight that the viewer has drawn, or 0 in the grid.
    package var sight: Int = 0
    /// Of the cells that are selected.
    package var positions: [Int] = []
    /// Of the files that were dropped.
    package var paths: [[UInt8]] = []
    /// The folder and the album of an import that goes on after a lock. It never crosses.
    package var destination: [[UInt8]]?

    package init() {}
    package init(_ deed: Deed) { self.deed = deed }

    package mutating func pass(through wire: inout Wire) {
        wire.pass(&deed, &edition, &sight)
        wire.pass(&positions, &paths)
    }
}

/// The cells that are in sight and still empty. It takes the place of the last.
package struct CellsWanted: Packet {
    package var edition: Int = 0
    package var positions: [Int] = []

    package init() {}
    package mutating func pass(through wire: inout Wire) { wire.pass(&edition, &positions) }
}

package struct Gesture: Packet {
    package enum Kind: WiredCase {
        /// The person has touched a key or the mouse.
        case activity
        /// `x` is an index into the listing's places.
        case go
        case search
        /// The viewer has room for `x` by `y` pixels.
        case resize
        /// In thousandths: of what is in sight, and of the video.
        case pan, seek
        /// The window is covered, so whatever moves should stop.
        case cover
    }

    package var kind: Kind = .activity
    package var x: Int = 0
    package var y: Int = 0
    package var text: String = ""

    package init() {}
    package init(_ kind: Kind, x: Int = 0, y: Int = 0, text: String = "") {
        (self.kind, self.x, self.y, self.text) = (kind, x, y, text)
    }

    package mutating func pass(through wire: inout Wire) {
        wire.pass(&kind, &x, &y)
        wire.pass(&text)
    }
}
