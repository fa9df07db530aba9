import Foundation

@testable import PairSafe

extension SafeSession {
    /// Adds real files, which unlike streams are sent while they are being encrypted.
    func addFiles(_ names: [String]) throws { try withFiles(names) { _ = try add($0, cancellation: Cancellation()) } }
}

/// Gives `body` the paths of real files, and returns the names of those that it left.
@discardableResult
func withFiles(_ names: [String], _ body: ([[UInt8]]) throws -> Void) throws -> [String] {
    try withFolder { folder in
        for name in names { try Data(content(of: name)).write(to: folder.appendingPathComponent(name)) }
        try body(names.map { Array(folder.appendingPathComponent($0).path.utf8) })
    }
}

/// Gives `body` a real, empty folder, and returns the names of what it left there.
func withFolder(_ body: (URL) throws -> Void) throws -> [String] {
    let folder = FileManager.default.temporaryDirectory.appendingPathComponent(UUID().uuidString)
    try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
    defer { try? FileManager.default.removeItem(at: folder) }
    try body(folder)
    return try FileManager.default.contentsOfDirectory(atPath: folder.path).sorted()
}
