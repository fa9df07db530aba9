import Glibc
import PairSafeMedia
import PairSafeSystem

/// What the terminal can draw, going by its answers and by the environment.
struct Graphics {
    private static let kittyQuestion: String = "\u{1b}_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\u{1b}\\"
    private static let usualCell: Extent = Extent(10, 20)

    /// True once the last question, which every terminal knows, is answered.
    private(set) var hasAnswered: Bool = false
    private var hasKitty: Bool = false
    private var hasSixel: Bool = false
    private var sixelLimit: Extent?
    private var cell: Extent?
    private let hasITerm2: Bool
    private let isMultiplexed: Bool
    private let isConsole: Bool
    private let colours: Painter.Colours

    init(environment: (String) -> String?) {
        let (term, program) = (environment("TERM") ?? "", environment("TERM_PROGRAM") ?? "")
        // A multiplexer inherits the variables of the terminal that it started in, but not its abilities.
        isMultiplexed = term.hasPrefix("screen") || term.hasPrefix("tmux") || environment("TMUX") != nil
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
        } else if report.hasPrefix("[6;"), report.hasSuffix("t"), numbers.count == 3 {
            cell = Self.plausible(Extent(numbers[2], numbers[1]))
        } else if report.hasPrefix("[?2;0;"), report.hasSuffix("S"), numbers.count == 4, numbers[2] * numbers[3] > 0 {
            sixelLimit = Extent(numbers[2], numbers[3]).shrunk(to: Painter.largestPicture)
        }
    }

    /// `measuredCell` is the kernel's word, which unlike an answer follows changes of font.
    func painter(measuredCell: Extent?) -> Painter {
        let method: Painter.Method = hasKitty ? .kitty : hasITerm2 ? .iTerm2 : hasSixel ? .sixel : .blocks(colours)
        var painter = Painter(method: method, cell: measuredCell.flatMap(Self.plausible) ?? cell ?? Self.usualCell)
        if let sixelLimit { painter.sixelLimit = sixelLimit }
        return painter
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
