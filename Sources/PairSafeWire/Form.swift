/// Red, green and blue, row after row.
package struct Pixels: Wired {
    package var width: Int = 0
    package var height: Int = 0
    package var bytes: Parcel = Parcel(count: 0)

    package init() {}

    package mutating func pass(through wire: inout Wire) {
        wire.pass(&width, &height)
        wire.pass(&bytes)
        guard [width, height].allSatisfy((1...1 << 14).contains), bytes.bytes.count == width * height * 3 else {
            return wire.refuse()
        }
    }
}

/// Everything that the engine asks, or has the person wait for. The newest form hides those before it.
package struct Form: Packet {
    package struct Field: Wired {
        package enum Kind: WiredCase { case text, secret, lines, toggle }

        package var kind: Kind = .text
        package var label: String = ""
        package var hint: String = ""
        /// What it starts with. A toggle is on unless this is empty.
        package var text: String = ""

        package init() {}

        package init(_ kind: Kind, _ label: String, hint: String = "", text: String = "") {
            (self.kind, self.label, self.hint, self.text) = (kind, label, hint, text)
        }

        package mutating func pass(through wire: inout Wire) {
            wire.pass(&kind, &label)
            wire.pass(&hint, &text)
        }
    }

    package struct Button: Wired {
        package enum Role: WiredCase {
            case plain, destructive
            /// Enter in a field presses it, and Escape presses `cancel`.
            case suggested, cancel
            /// It must be held for two seconds.
            case held
            /// It prints the form's figures, and answers nothing.
            case print
            /// A line of a list; one that files can be dropped on; and a small button at the end of the line before.
            case row, dropRow, rowMenu
        }

        package var role: Role = .plain
        package var label: String = ""
        package var hint: String = ""
        package var icon: String = ""

        package init() {}

        package init(_ role: Role, _ label: String, hint: String = "", icon: String = "") {
            (self.role, self.label, self.hint, self.icon) = (role, label, hint, icon)
        }

        package mutating func pass(through wire: inout Wire) {
            wire.pass(&role, &label)
            wire.pass(&hint, &icon)
        }
    }

    package struct Figure: Wired {
        package var pixels: Pixels?
        package var caption: String = ""

        package init() {}
        package init(_ pixels: Pixels?, caption: String) { (self.pixels, self.caption) = (pixels, caption) }
        package mutating func pass(through wire: inout Wire) { wire.pass(&pixels, &caption) }
    }

    package enum Style: WiredCase {
        case plain
        /// With a spinner, and any progress.
        case waiting
        /// It came unasked, so it takes no key that was meant for something else.
        case guarded
        /// One of the figures is chosen.
        case choosingFigure
        /// The desktop's file chooser, in place of a form. `display` is the name to suggest.
        case openFiles, openFile, openFolder, saveFile
    }

    package var id: Int = 0
    package var style: Style = .plain
    package var icon: String = ""
    package var title: String = ""
    package var body: String = ""
    package var warning: String = ""
    /// Words or a code, in large type.
    package var display: String = ""
    package var figures: [Figure] = []
    package var fields: [Field] = []
    package var buttons: [Button] = []

    package init() {}

    package init(
        _ title: String, _ body: String = "", icon: String = "", style: Style = .plain, display: String = "",
        figures: [Figure] = [], fields: [Field] = [], buttons: [Button] = []
    ) {
        (self.title, self.body, self.icon, self.style, self.display) = (title, body, icon, style, display)
        (self.figures, self.fields, self.buttons) = (figures, fields, buttons)
    }

    package mutating func pass(through wire: inout Wire) {
        wire.pass(&id, &style, &icon)
        wire.pass(&title, &body, &warning)
        wire.pass(&display, &figures)
        wire.pass(&fields, &buttons)
    }
}

package struct FormGone: Packet {
    package var id: Int = 0

    package init() {}
    package init(_ id: Int) { self.id = id }
    package mutating func pass(through wire: inout Wire) { wire.pass(&id) }
}

package struct FormReply: Packet {
    package struct Value: Wired {
        package var typed: Parcel = Parcel(count: 0)

        package init() {}
        package init(_ typed: Parcel) { self.typed = typed }
        package mutating func pass(through wire: inout Wire) { wire.pass(&typed) }
    }

    package var id: Int = 0
    package var button: Int = 0
    package var figure: Int = 0
    /// One for each field.
    package var values: [Value] = []
    /// Of the files that were chosen or dropped.
    package var paths: [[UInt8]] = []

    package init() {}

    package mutating func pass(through wire: inout Wire) {
        wire.pass(&id, &button, &figure)
        wire.pass(&values, &paths)
    }
}
