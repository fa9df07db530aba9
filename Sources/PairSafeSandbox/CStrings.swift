import Glibc

/// Strings as C wants a list of them: each ends in a zero byte, and the list in a null pointer.
final class CStrings {
    let pointers: [UnsafeMutablePointer<CChar>?]

    init(bytes: [[UInt8]]) { pointers = bytes.map { strdup($0.map { CChar(bitPattern: $0) } + [0]) } + [nil] }

    convenience init(_ strings: [String]) { self.init(bytes: strings.map { Array($0.utf8) }) }

    deinit { for pointer in pointers { free(pointer) } }
}
