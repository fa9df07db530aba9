import Foundation
import PairSafeCrypto

/// A file of known answers, or a part of one.
package enum Vector: Decodable, Sendable {
    case text(String)
    case number(Int)
    case list([Vector])
    case object([String: Vector])

    package struct Missing: Error {
        let name: String
    }

    private static let root = URL(filePath: #filePath).appending(path: "../../..").standardized
    private static let publishedFolder = root.deletingLastPathComponent().appending(path: "shared/vectors")

    /// The published vectors of the primitives lie beside the package, not in it.
    package static var hasPublished: Bool { FileManager.default.fileExists(atPath: publishedFolder.path) }

    package static func published(_ name: String) throws -> Vector { try load(name, in: publishedFolder) }
    package static func own(_ name: String) throws -> Vector {
        try load(name, in: root.appending(path: "Protocol/vectors"))
    }

    package static func sample(_ name: String) throws -> Vector {
        try load(name, in: root.appending(path: "Tests/Samples"))
    }

    private static func load(_ name: String, in folder: URL) throws -> Vector {
        try JSONDecoder().decode(Vector.self, from: Data(contentsOf: folder.appending(path: "\(name).json")))
    }

    package init(from decoder: any Decoder) throws {
        let container = try decoder.singleValueContainer()
        if let text = try? container.decode(String.self) {
            self = .text(text)
        } else if let number = try? container.decode(Int.self) {
            self = .number(number)
        } else if let list = try? container.decode([Vector].self) {
            self = .list(list)
        } else {
            self = .object(try container.decode([String: Vector].self))
        }
    }

    package var names: [String] { if case .object(let members) = self { members.keys.sorted() } else { [] } }

    package func part(_ name: String) throws -> Vector {
        guard case .object(let members) = self, let member = members[name] else { throw Missing(name: name) }
        return member
    }

    package func list(_ name: String) throws -> [Vector] {
        guard case .list(let list) = try part(name) else { throw Missing(name: name) }
        return list
    }

    package func number(_ name: String) throws -> Int {
        guard case .number(let number) = try part(name) else { throw Missing(name: name) }
        return number
    }

    package func text(_ name: String) throws -> String {
        guard case .text(let text) = try part(name) else { throw Missing(name: name) }
        return text
    }

    package func texts(_ name: String) throws -> [String] {
        try list(name).map {
            guard case .text(let text) = $0 else { throw Missing(name: name) }
            return text
        }
    }

    package subscript(name: String) -> [UInt8] {
        get throws {
            guard let bytes = [UInt8](hex: try text(name)) else { throw Missing(name: name) }
            return bytes
        }
    }

    package func secret(_ name: String) throws -> Secret { Secret(try self[name]) }
    package func key<Use>(_ name: String) throws -> Key<Use> { Key(try secret(name)) }
    package func id<Kind>(_ name: String) throws -> Identifier<Kind> { Identifier(prefixOf: try self[name]) }
}
