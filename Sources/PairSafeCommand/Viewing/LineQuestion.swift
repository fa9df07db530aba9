import PairSafe

/// One line that is typed in the status line of a scene.
struct LineQuestion {
    enum Outcome {
        case waiting, withdrawn
        case answered([UInt8])
    }

    let label: String
    private var typed: String = ""

    init(_ label: String) { self.label = label }

    func line(width: Int) -> String { "\(label) \(shortened(typed, to: max(8, width - displayWidth(label) - 2)))_" }

    mutating func handle(_ key: RawScreen.Key) -> Outcome {
        switch key {
        case .escape: return .withdrawn
        case .character("\r"), .character("\n"):
            return typed.trimmed.isEmpty ? .withdrawn : .answered(Array(typed.trimmed.utf8))
        case .character("\u{7f}"), .character("\u{08}"): _ = typed.popLast()
        case .character("\u{15}"): typed = ""
        case .character(let scalar) where !scalar.isHiddenOrControl: typed.unicodeScalars.append(scalar)
        default: break
        }
        return .waiting
    }
}
