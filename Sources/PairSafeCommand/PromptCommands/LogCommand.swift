import PairSafe
import PairSafeBrowsing
import PairSafeSystem

/// `log`. However long the log is, only some of its entries are in memory at a time.
struct LogCommand {
    private static let windowSize: Int = 1024
    private static let entriesAtOnce: Int = 128

    let safe: OpenSafe
    let frontEnd: any FrontEnd

    func show(_ arguments: Arguments) async throws {
        let filter = try filter(from: arguments)
        let names = arguments.operands.isEmpty ? nil : try NameMatcher(arguments.operands)
        var test: (@Sendable (String, [UInt8]) -> Bool)?
        if let names { test = { names.matches(id: $0, name: $1) } }
        let reading = try await safe.readLog(ofItems: test)
        let count: Int
        if let terminal = frontEnd as? TerminalFrontEnd, BorrowedStream.output.isTerminal {
            count = try await pageNewestFirst(reading, filter: filter, on: terminal)
        } else {
            count = try await writeOldestFirst(reading, filter: filter)
        }
        if count == 0 { frontEnd.show(.hint("Nothing in the log is like that.")) }
    }

    private func filter(from arguments: Arguments) throws -> LogFilter {
        var filter = LogFilter()
        filter.actor = try arguments.person(partner: safe.partner, you: safe.personsName, or: [.both, .unknown])
        filter.actions = Set(try arguments.values(of: .action).map(readable).flatMap(LogFilter.actions))
        filter.period = try arguments.value(of: .date).map { try ItemFilter.period(readable($0), of: "--date") }
        return filter
    }

    /// Each part waits until the one before it is written, or a slow reader would leave them all in memory.
    private func writeOldestFirst(_ reading: LogReading, filter: LogFilter) async throws -> Int {
        let (rows, frontEnd) = (LogRows(partner: safe.partner), frontEnd)
        let pace = Monitor((isWriting: false, isOver: false), on: SystemScheduler())
        defer { pace.update { $0.isOver = true } }
        return try await onOwnThread {
            var (part, count) = ([Output](), 0)
            func write() -> Bool {
                guard pace.wait({ $0.isOver ? false : $0.isWriting ? nil : true }) else { return false }
                pace.update { $0.isWriting = true }
                frontEnd.show(part)
                part = []
                Task {
                    await frontEnd.flush()
                    pace.update { $0.isWriting = false }
                }
                return true
            }
            try reading.forEach(inPlace: false) { entry in
                guard filter.passes(entry) else { return true }
                part.append(rows.row(for: entry))
                count += 1
                return part.count < Self.entriesAtOnce || write()
            }
            _ = write()
            return count
        }
    }

    private func pageNewestFirst(_ reading: LogReading, filter: LogFilter, on terminal: TerminalFrontEnd) async throws
        -> Int
    {
        let rows = LogRows(partner: safe.partner)
        let window = try await onOwnThread { try LogWindow(on: reading, filter: filter, size: Self.windowSize) }
        if window.entries.count == window.count {
            await terminal.page(window.entries.map(rows.row(for:)))
            return window.count
        }
        let outcome = Reply<Result<Void, any Error>>()
        await terminal.takeOver { screen in
            var window = window
            var pager = Pager(count: window.count) { index in
                do {
                    return try window.entry(at: index).map(rows.row(for:))?.lines
                        .flatMap { wrapped($0, to: screen.size.columns) }
                } catch {
                    outcome.give(.failure(error))
                    return nil
                }
            }
            pager.run(on: screen)
        }
        outcome.give(.success(()))
        try await outcome.value()?.get()
        return window.count
    }
}

/// Some neighbouring entries of those that pass a filter, newest first. To move, it reads the log again. Calls block.
private struct LogWindow: Sendable {
    /// Of all that pass.
    private(set) var count: Int = 0
    private(set) var entries: [LogEntry] = []
    private var start: Int = 0
    private let reading: LogReading
    private let filter: LogFilter
    private let size: Int

    init(on reading: LogReading, filter: LogFilter, size: Int) throws {
        (self.reading, self.filter, self.size) = (reading, filter, size)
        try reading.forEach(inPlace: true) { entry in
            guard filter.passes(entry) else { return true }
            if entries.count == 2 * size { entries.removeFirst(size) }
            entries.append(entry)
            count += 1
            return true
        }
        entries.reverse()
    }

    /// The newest is 0. Nil only if the file has lost lines meanwhile.
    mutating func entry(at index: Int) throws -> LogEntry? {
        if !entries.indices.contains(index - start) {
            let (wanted, filter) = (max(0, index - size)..<min(count, index + size), filter)
            var (found, place) = ([LogEntry](), count)
            try reading.forEach(inPlace: true) { entry in
                guard filter.passes(entry) else { return true }
                place -= 1
                if wanted.contains(place) { found.append(entry) }
                return place > wanted.lowerBound
            }
            (entries, start) = (found.reversed(), place)
        }
        return entries.indices.contains(index - start) ? entries[index - start] : nil
    }
}
