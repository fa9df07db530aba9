import CLinux
import Glibc
import Synchronization

/// Writes a large file past the system's cache, which would take several times the processor time and push out what is
/// in use. One buffer goes to the disk while the other fills, so the slower the disk, the larger each write.
/// The buffers are not wiped: this is for ciphertext.
final class DirectFiller: FileFiller {
    /// Below this, waiting for the disk costs more than the cache does.
    static let smallestFile: Int = 1 << 20
    private static let alignment: Int = 4096
    private static let smallestWrite: Int = 512 << 10

    private let file: File
    private let pace: FillingPace
    private let buffers: Buffers = Buffers.take()
    private var filling: UnsafeMutableRawBufferPointer
    private var spare: UnsafeMutableRawBufferPointer
    private var filled: Int = 0
    /// Where in the file `filling` starts.
    private var offset: Int
    private var isWriting: Bool = false
    private var isRefused: Bool = false
    /// After a failure nothing more is written, so that the file has no hole.
    private var failure: SystemError?

    init(_ file: File, from offset: Int, pace: FillingPace = .shared) {
        (self.file, self.offset, self.pace) = (file, offset, pace)
        (filling, spare) = (buffers.half(0), buffers.half(1))
    }

    deinit {
        try? finish()
        buffers.giveBack()
    }

    var unwritten: Int { filled + (isWriting ? buffers.request.pointee.aio_nbytes : 0) }

    func append(_ bytes: UnsafeRawBufferPointer) throws(SystemError) {
        let lead = min((Self.alignment - offset % Self.alignment) % Self.alignment, bytes.count)
        try writeCached(.init(rebasing: bytes[..<lead]), at: offset)
        offset += lead
        var rest = bytes[lead...]
        while !rest.isEmpty {
            let piece = rest.prefix(filling.count - filled)
            UnsafeMutableRawBufferPointer(rebasing: filling[filled...]).copyMemory(from: .init(rebasing: piece))
            (filled, rest) = (filled + piece.count, rest.dropFirst(piece.count))
            if filled == filling.count || (filled >= Self.smallestWrite && isDiskIdle) { try startWrite() }
        }
    }

    func finish() throws(SystemError) {
        try startWrite()
        try awaitWrite()
        try writeCached(.init(rebasing: filling[..<filled]), at: offset)
        (offset, filled) = (offset + filled, 0)
    }

    private var isDiskIdle: Bool { !isWriting || aio_error(buffers.request) != EINPROGRESS }

    /// Sends off the whole blocks of `filling`, and goes on in the other buffer.
    private func startWrite() throws(SystemError) {
        try awaitWrite()
        let blocks = UnsafeMutableRawBufferPointer(rebasing: filling[..<(filled - filled % Self.alignment)])
        guard !blocks.isEmpty else { return }
        let request = buffers.request
        request.pointee = aiocb()
        request.pointee.aio_fildes = file.descriptor
        request.pointee.aio_sigevent.sigev_notify = Int32(SIGEV_NONE)
        (request.pointee.aio_buf, request.pointee.aio_nbytes) = (blocks.baseAddress, blocks.count)
        request.pointee.aio_offset = offset
        let isWorthIt = pace.isFast(taking: blocks.count) && !isRefused
        isWriting = isWorthIt && linux_bypass_cache(file.descriptor, 1) == 0 && aio_write(request) == 0
        if !isWriting { try writeCached(.init(blocks), at: offset) }
        spare.copyMemory(from: .init(rebasing: filling[blocks.count..<filled]))
        (filling, spare, filled, offset) = (spare, filling, filled - blocks.count, offset + blocks.count)
    }

    /// What a direct write left undone goes the ordinary way. That works where only the directness was refused, and
    /// otherwise gives the true error.
    private func awaitWrite() throws(SystemError) {
        if let failure { throw failure }
        guard isWriting else { return }
        let request = buffers.request
        while aio_error(request) == EINPROGRESS { aio_suspend([UnsafePointer(request)], 1, nil) }
        let done = max(aio_return(request), 0)
        isWriting = false
        guard done < request.pointee.aio_nbytes else { return }
        isRefused = true
        try writeCached(
            .init(rebasing: spare[done..<request.pointee.aio_nbytes]), at: request.pointee.aio_offset + done)
    }

    private func writeCached(_ bytes: UnsafeRawBufferPointer, at offset: Int) throws(SystemError) {
        if let failure { throw failure }
        guard !bytes.isEmpty else { return }
        linux_bypass_cache(file.descriptor, 0)
        do {
            try file.write(bytes, at: offset)
        } catch {
            failure = error
            throw error
        }
    }
}

extension DirectFiller {
    /// Aligned memory, kept from one file to the next: fresh pages would cost as much as the cache's.
    private final class Buffers: @unchecked Sendable {
        private static let halfSize: Int = 2 << 20
        private static let mostKept: Int = 2
        private static let kept: Mutex<[Buffers]> = Mutex([])

        let request: UnsafeMutablePointer<aiocb> = .allocate(capacity: 1)
        private let memory: UnsafeMutableRawPointer = .allocate(byteCount: 2 * halfSize, alignment: halfSize)

        /// A huge page goes to the disk as one segment.
        private init() { madvise(memory, 2 * Self.halfSize, MADV_HUGEPAGE) }

        deinit {
            request.deallocate()
            memory.deallocate()
        }

        static func take() -> Buffers { kept.withLock { $0.popLast() } ?? Buffers() }

        func giveBack() { Self.kept.withLock { if $0.count < Self.mostKept { $0.append(self) } } }

        func half(_ number: Int) -> UnsafeMutableRawBufferPointer {
            UnsafeMutableRawBufferPointer(start: memory + number * Self.halfSize, count: Self.halfSize)
        }
    }
}
