import Glibc

/// A system call that failed.
package struct SystemError: Error, Equatable, CustomStringConvertible {
    package let call: String
    package let code: Int32
    /// The file in the home that the call was about, if any.
    package var path: [UInt8]?

    package static let existing: SystemError = SystemError("open", code: EEXIST)

    package init(_ call: String, code: Int32) {
        self.call = call
        self.code = code
    }

    package var isMissing: Bool { code == ENOENT }
    package var isExisting: Bool { code == EEXIST }
    package var isDiskFull: Bool { code == ENOSPC || code == EDQUOT }
    package var isFolder: Bool { code == EISDIR }
    package var isNotFolder: Bool { code == ENOTDIR }
    package var isBadSector: Bool { code == EIO }
    package var isForbidden: Bool { code == EACCES || code == EPERM }
    package var isTooLarge: Bool { code == EFBIG }
    /// Each driver has its own way to say that it will not make a file of some name.
    package var mayRefuseName: Bool {
        ["open", "link", "mkdir"].contains(call) && [EINVAL, EILSEQ, ENAMETOOLONG, ENOENT, EPERM, EIO].contains(code)
    }
    package var isUnreadable: Bool { isForbidden || [EIO, EISDIR, ELOOP, ESPIPE].contains(code) }

    package var description: String { String(cString: strerror(code)) }
}

/// Runs a system call again for as long as a signal interrupts it. Not for `close` or `poll`.
@discardableResult
package func uninterrupted<Result: SignedInteger>(
    _ call: String, _ attempt: () -> Result
) throws(SystemError) -> Result {
    while true {
        let (result, code) = (attempt(), errno)
        if result >= 0 { return result }
        if code != EINTR { throw SystemError(call, code: code) }
    }
}
