import Glibc
import PairSafe
import PairSafeSandbox
import PairSafeSystem

/// Pipes items to shell commands. The lock ends each command, and whatever it left running.
package final class CommandExporter: Sendable {
    package struct Outcome: Sendable {
        package let status: Int32
        /// The start of its standard output and standard error.
        package let output: [UInt8]
        package var isOutputCut: Bool { output.count == ChildOutput.limit }
    }

    private struct Run {
        let process: TrustedProcess
        let input: File
        let permit: ExportPermit
    }

    /// Each finished command stays in the process table for the sake of what it left running, such as `wl-copy`.
    private static let mostRemembered: Int = 64

    private let safe: OpenSafe
    private let processes: Monitor<[TrustedProcess]> = Monitor([], on: SystemScheduler())

    package init(safe: OpenSafe) {
        self.safe = safe
        safe.whenLocked { [processes] in processes.withLock { for process in $0 { process.stop() } } }
    }

    /// Starts `command` only after the partner's yes. It learns nothing of the item but its content.
    package func export(_ item: Item, to command: [UInt8]) async throws -> Outcome {
        let run = Monitor<Run?>(nil, on: SystemScheduler())
        do {
            try await safe.export(item) { [self] permit in
                let started = try start(command, under: permit)
                run.withLock { $0 = started }
            } write: { bytes, isCancelled in
                guard let input = run.withLock({ $0?.input }) else { return }
                guard try Self.write(bytes, to: input, unless: isCancelled) else { throw PairSafeError.inputClosed }
            }
        } catch let error as PairSafeError where error == .inputClosed {
            // As in a shell's pipeline, a command may stop reading, and its status says whether that is a failure.
        } catch {
            // Killed while its input is still open, it cannot take a part for the whole.
            run.withLock { $0?.process.stop() }
            throw error
        }
        guard let (process, permit) = run.withLock({ $0.take().map { ($0.process, $0.permit) } }) else {
            throw PairSafeError.commandInterrupted
        }
        let outcome = await outcome(of: process, while: permit)
        if Task.isCancelled || (safe.lockReason != nil && outcome.status != 0) {
            throw PairSafeError.commandInterrupted
        }
        if outcome.status != 0 { try permit.check() }
        return outcome
    }

    /// The end of the item, or all of a small one, may still lie unread in the pipe.
    private func outcome(of process: TrustedProcess, while permit: ExportPermit) async -> Outcome {
        safe.changes.add(process) { if $0 == .rules && !permit.isValid { process.stop() } }
        defer { safe.changes.remove(process) }
        if !permit.isValid { process.stop() }
        return await withTaskCancellationHandler {
            await withCheckedContinuation { continuation in
                SystemScheduler().spawn("command") {
                    continuation.resume(returning: Outcome(status: process.wait(), output: process.output.bytes))
                }
            }
        } onCancel: {
            process.stop()
        }
    }

    private func start(_ command: [UInt8], under permit: ExportPermit) throws -> Run {
        let pipe = try makePipe()
        _ = fcntl(pipe.writing.descriptor, F_SETFL, O_NONBLOCK)
        let variables = sequence(first: environ) { $0 + 1 }.lazy.map(\.pointee).prefix { $0 != nil }.compactMap { $0 }
        let process = try TrustedProcess(
            path: "/bin/sh", arguments: [Array("-c".utf8), command],
            environment: variables.map { Array(UnsafeRawBufferPointer(start: $0, count: strlen($0))) },
            input: pipe.reading)
        processes.withLock { $0 = $0.suffix(Self.mostRemembered - 1) + [process] }
        if safe.lockReason != nil { process.stop() }
        return Run(process: process, input: pipe.writing, permit: permit)
    }

    /// Returns false if nobody reads any more.
    private static func write(_ bytes: UnsafeRawBufferPointer, to pipe: File, unless isCancelled: () -> Bool) throws
        -> Bool
    {
        var done = 0
        while let start = bytes.baseAddress, done < bytes.count {
            try pipe.wait(for: POLLOUT, unless: isCancelled)
            let (count, code) = (Glibc.write(pipe.descriptor, start + done, bytes.count - done), errno)
            if count < 0, code != EAGAIN, code != EINTR { return false }
            done += max(0, count)
        }
        return true
    }
}

extension PairSafeError {
    fileprivate static let inputClosed: PairSafeError = PairSafeError(
        .failed, "input-closed", "The command stopped reading.")
    fileprivate static let commandInterrupted: PairSafeError = PairSafeError(
        .cancelled, "cancelled", "The command was stopped before it had finished.")
}
