import Glibc
import PairSafeSystem

/// A file or folder in a mount.
struct Node: Equatable {
    static let rootNumber: UInt64 = 1

    let number: UInt64
    /// Nil for a folder.
    let size: Int?
    let modified: Int64
}

struct FolderEntry {
    let name: [UInt8]
    let node: Node
}

/// What a mount shows. Only its server's thread calls it, and the code of an error goes to the reading program.
protocol FileTree: AnyObject {
    /// True once nothing more may be served.
    var isRevoked: Bool { get }

    func node(_ number: UInt64) throws(SystemError) -> Node
    func node(named name: [UInt8], in folder: UInt64) throws(SystemError) -> Node
    func entries(of folder: UInt64) throws(SystemError) -> [FolderEntry]
    func open(_ file: UInt64) throws(SystemError)
    func read(_ file: UInt64, into buffer: UnsafeMutableRawBufferPointer, at offset: Int) throws(SystemError) -> Int
}

extension SystemError {
    static let noSuchNode: SystemError = SystemError("lookup", code: ENOENT)
    static let unreadableItem: SystemError = SystemError("read", code: EIO)
}
