import Foundation

@testable import PairSafe
@testable import PairSafeBrowsing
@testable import PairSafeCommand

func bytes(_ text: String) -> [UInt8] { Array(text.utf8) }

func words(_ line: String) throws -> [Word] { try SplitLine(bytes(line)).checkedWords() }

func item(_ name: [UInt8], id: String = String(repeating: "0", count: 32), size: Int = 1_000) -> Item {
    Item(id: id, name: name, size: size, modified: 0, added: 0, isMine: true, isDamaged: false)
}

/// Sorted as an open safe gives them.
func items(_ names: [String]) -> [Item] {
    names.map(bytes).sorted { $0.lexicographicallyPrecedes($1) }.map { item($0) }
}

func errorCode(of body: () throws -> some Any) -> String? {
    do {
        _ = try body()
        return nil
    } catch {
        return PairSafeError.describing(error).code
    }
}

/// Runs `body` with the path of a new folder that holds these empty files.
func withFolder(holding paths: [String], _ body: (String) throws -> Void) throws {
    let folder = FileManager.default.temporaryDirectory.appendingPathComponent(UUID().uuidString)
    defer { try? FileManager.default.removeItem(at: folder) }
    for path in paths {
        let file = folder.appendingPathComponent(path)
        try FileManager.default.createDirectory(at: file.deletingLastPathComponent(), withIntermediateDirectories: true)
        try Data().write(to: file)
    }
    try body(folder.path)
}
