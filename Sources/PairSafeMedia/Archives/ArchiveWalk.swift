import CDecoders
import Glibc
import PairSafeSystem

/// The confined side of reading a zip or a tar, which is its descriptor 3. It tells of each member and waits for an
/// order. Every limit is kept by the other side, `ArchiveCursor`, since an archive may take this process over.
final class ArchiveWalk {
    /// Each comes with a size or -1, a time, the length of a path, and then that path.
    enum News: Int { case file, link, protected, end, damaged, needsLibrary }
    /// `send` is answered with pieces, each after its length, and then a length of 0, or -1 for damage.
    enum Order: Int { case pass, send, enter }

    static let pieceSize: Int = 256 << 10

    private let calls: ArchiveCalls
    private let archive: OpaquePointer?
    private let piece: UnsafeMutableRawPointer = .allocate(byteCount: pieceSize, alignment: 16)

    private init(_ calls: ArchiveCalls) {
        (self.calls, archive) = (calls, calls.archive_read_new())
        for support in [calls.archive_read_support_format_zip, calls.archive_read_support_format_tar] {
            _ = support?(archive)
        }
        _ = calls.archive_read_support_filter_gzip(archive)
    }

    deinit {
        _ = calls.archive_read_free(archive)
        piece.deallocate()
    }

    static func serve() throws {
        guard let calls = archive_calls()?.pointee else { return try tell(.needsLibrary) }
        let walk = ArchiveWalk(calls)
        try walk.run(opened: calls.archive_read_open_fd(walk.archive, 3, pieceSize))
    }

    private static func tell(_ news: News, size: Int = 0, time: Int = 0, path: UnsafePointer<CChar>? = nil) throws {
        let name = UnsafeRawBufferPointer(start: path, count: path.map(strlen) ?? 0)
        try writeNumbers([news.rawValue, size, time, name.count], to: .output)
        try BorrowedStream.output.write(name)
    }

    private func run(opened: Int32) throws {
        var (status, entry): (Int32, OpaquePointer?) = (opened, nil)
        while status >= ARCHIVE_WARN {
            status = calls.archive_read_next_header(archive, &entry)
            if status == ARCHIVE_EOF { return try Self.tell(.end) }
            guard status >= ARCHIVE_WARN, case let type = calls.archive_entry_filetype(entry), type != S_IFDIR else {
                continue
            }
            let isFile = type == S_IFREG && calls.archive_entry_hardlink(entry) == nil
            try Self.tell(
                !isFile ? .link : calls.archive_entry_is_encrypted(entry) != 0 ? .protected : .file,
                size: calls.archive_entry_size_is_set(entry) != 0 ? Int(calls.archive_entry_size(entry)) : -1,
                time: calls.archive_entry_mtime(entry), path: calls.archive_entry_pathname(entry))
            switch readNumbers(1, from: STDIN_FILENO).flatMap({ Order(rawValue: $0[0]) }) {
            case .pass: break
            case .send: try send()
            case .enter: try enter()
            case nil: _exit(EXIT_SUCCESS)
            }
        }
        try Self.tell(.damaged)
    }

    private func readPiece() -> Int { calls.archive_read_data(archive, piece, Self.pieceSize) }

    private func send() throws {
        var count: Int
        repeat {
            count = max(-1, readPiece())
            try writeNumbers([count], to: .output)
            try BorrowedStream.output.write(UnsafeRawBufferPointer(start: piece, count: max(0, count)))
        } while count > 0
    }

    private func enter() throws {
        let inner = ArchiveWalk(calls)
        let read:
            @convention(c) (OpaquePointer?, UnsafeMutableRawPointer?, UnsafeMutablePointer<UnsafeRawPointer?>?) -> Int =
                {
                    _, this, start in
                    guard let outer = this.map({ Unmanaged<ArchiveWalk>.fromOpaque($0).takeUnretainedValue() }) else {
                        return -1
                    }
                    start?.pointee = UnsafeRawPointer(outer.piece)
                    return outer.readPiece()
                }
        try inner.run(
            opened: calls.archive_read_open(inner.archive, Unmanaged.passUnretained(self).toOpaque(), nil, read, nil))
    }
}
