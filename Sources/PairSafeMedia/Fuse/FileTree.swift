import Glibc
import PairSafeSystem

/// A file or folder in a mount.
package struct Node: Equatable {
    package static let rootNumber: UInt64 = 1

    let number: UInt64
    /// Nil for a folder.
    let size: Int?
    let modified: Int64

    package init(number: UInt64, size: Int?, modified: Int64) {
        (self.number, self.size, self.modified) = (number, size, modified)
    }
}

package struct FolderEntry {
    package let name: [UInt8]
    package let node: Node

    package init(name: [UInt8], node: Node) { (self.name, self.node) = (name, node) }
}

/// What a mount shows. Only its server's thread calls it, and the code of an error goes to the reading program.
package protocol FileTree: AnyObject {
    /// True once nothing more may be served.
    var isRevoked: Bool { get }

    func node(_ number: UInt64) throws(SystemError) -> Node
    func node(named name: [UInt8], in folder: UInt64) throws(SystemError) -> Node
    func entries(of folder: UInt64) throws(SystemError) -> [FolderEntry]
    func open(_ file: UInt64) throws(SystemError)
    func read(_ file: UInt64, into buffer: UnsafeMutableRawBufferPointer, at offset: Int) throws(SystemError) -> Int
}

extension SystemError {
    package static let noSuchNode: SystemError = SystemError("lookup", code: ENOENT)
    package static let unreadableItem: SystemError = SystemError("read", code: EIO)
}
