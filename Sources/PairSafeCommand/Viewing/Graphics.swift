import Glibc
import PairSafe
import PairSafeMedia
import PairSafeSystem

/// What the terminal can draw, going by its answers and by the environment, unless the person says otherwise.
struct Graphics {
    private static let kittyQuestion: String = "\u{1b}_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\u{1b}\\"
    private static let usualCell: Extent = Extent(10, 20)
    /// The device attributes of a tmux that is built with sixel, whatever TERM says.
    private static let attributesOfTmux: [Int] = [1, 2, 4]
    /// tmux drops a longer sequence.
    private static let longestInTmux: Int = 1_000_000

    /// True once the last question, which every terminal knows, is answered.
    private(set) var hasAnswered: Bool = false
    private var hasKitty: Bool = false
    private var hasSixel: Bool = false
    private var sixelLimit: Extent?
    private var cell: Extent?
    private let hasITerm2: Bool
    private let choice: GraphicsChoice
    private var isMultiplexed: Bool
    private let isConsole: Bool
    private let colours: Painter.Colours

    init(_ choice: GraphicsChoice, environment: (String) -> String?) throws {
        let (term, program) = (environment("TERM") ?? "", environment("TERM_PROGRAM") ?? "")
        // A multiplexer inherits the variables of the terminal that it started in, but not its abilities.
        let isNamedMultiplexer = term.hasPrefix("screen") || term.hasPrefix("tmux")
        isMultiplexed = isNamedMultiplexer || environment("TMUX") != nil
        guard !isNamedMultiplexer || (choice != .kitty && choice != .iterm2) else {
            // It would keep the start of a kitty picture as its title, beyond the lock.
            throw PairSafeError.usage(
                "tmux and screen pass on no \(choice.rawValue) pictures. Choose sixel or blocks, or run outside them.")
        }
        self.choice = choice
        isConsole = term == "linux"
        hasITerm2 =
            !isMultiplexed
            && (["iTerm.app", "WezTerm", "mintty"].contains(program) || environment("LC_TERMINAL") == "iTerm2")
        if environment("NO_COLOR") != nil {
            colours = .none
        } else if ["truecolor", "24bit"].contains(environment("COLORTERM")) || term.hasSuffix("-direct") {
            colours = .direct
        } else {
            colours = isConsole ? .sixteen : .indexed
        }
    }

    /// Kitty graphics, the size of a cell, the largest sixel picture, and the device's attributes.
    var questions: String {
        // A multiplexer would take the first for a title, and the Linux console would print it.
        (isMultiplexed || isConsole ? "" : Self.kittyQuestion) + "\u{1b}[16t\u{1b}[?2;1;0S\u{1b}[c"
    }

    /// `report` is an escape sequence without its ESC.
    mutating func note(_ report: String) {
        let numbers = report.dropLast().split { !$0.isNumber }.compactMap { UInt16($0).map(Int.init) }
        if report.hasPrefix("_Gi=31;OK") {
            hasKitty = true
        } else if report.hasPrefix("[?"), report.hasSuffix("c") {
            (hasAnswered, hasSixel) = (true, numbers.dropFirst().contains(4))
            if numbers == Self.attributesOfTmux { isMultiplexed = true }
        } else if report.hasPrefix("[6;"), report.hasSuffix("t"), numbers.count == 3 {
            cell = Self.plausible(Extent(numbers[2], numbers[1]))
        } else if report.hasPrefix("[?2;0;"), report.hasSuffix("S"), numbers.count == 4, numbers[2] * numbers[3] > 0 {
            sixelLimit = Extent(numbers[2], numbers[3]).shrunk(to: Picture.largest)
        }
    }

    /// `measuredCell` is the kernel's word, which unlike an answer follows changes of font.
    func painter(measuredCell: Extent?) -> Painter {
        var painter = Painter(method: method, cell: measuredCell.flatMap(Self.plausible) ?? cell ?? Self.usualCell)
        if let sixelLimit { painter.sixelLimit = sixelLimit }
        if isMultiplexed, method == .sixel { painter.mostBytes = Self.longestInTmux }
        return painter
    }

    private var method: Painter.Method {
        switch choice {
        case .kitty: .kitty
        case .iterm2: .iTerm2
        case .sixel: .sixel
        case .blocks: .blocks(colours)
        // tmux claims sixel even where the terminal around it has none.
        case .auto where isMultiplexed: .blocks(colours)
        case .auto: hasKitty ? .kitty : hasITerm2 ? .iTerm2 : hasSixel ? .sixel : .blocks(colours)
        }
    }

    private static func plausible(_ cell: Extent) -> Extent? {
        (2...128).contains(cell.width) && (4...256).contains(cell.height) ? cell : nil
    }
}

extension Terminal {
    /// In pixels. Many terminals leave it at zero.
    var cell: Extent? {
        var size = winsize()
        guard ioctl(output.descriptor, UInt(TIOCGWINSZ), &size) == 0, size.ws_col > 0, size.ws_row > 0 else {
            return nil
        }
        return Extent(Int(size.ws_xpixel / size.ws_col), Int(size.ws_ypixel / size.ws_row))
    }
}
