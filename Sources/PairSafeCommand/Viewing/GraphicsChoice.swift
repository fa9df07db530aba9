import PairSafe
import PairSafeSystem

/// The person's word on how pictures are drawn. It overrules what the terminal claims.
enum GraphicsChoice: String, CaseIterable, Sendable {
    case auto, kitty, iterm2, sixel, blocks

    static let variable: String = "PAIRSAFE_GRAPHICS"

    /// Nil without the option.
    init?(in arguments: Arguments) throws {
        guard let value = arguments.value(of: .graphics) else { return nil }
        try self.init(value, from: Option.graphics.spelling)
    }

    private init(_ value: [UInt8], from source: String) throws {
        guard let choice = GraphicsChoice(rawValue: readable(value).trimmed.lowercased()) else {
            let choices = Self.allCases.map(\.rawValue).joined(separator: ", ")
            throw PairSafeError.usage("\(source) takes one of \(choices), not \"\(readable(value))\".")
        }
        self = choice
    }

    static func fromEnvironment() throws -> GraphicsChoice {
        try ThisProcess.environment(variable).map { try GraphicsChoice($0, from: variable) } ?? .auto
    }
}
