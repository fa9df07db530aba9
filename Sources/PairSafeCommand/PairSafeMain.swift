import Glibc
import PairSafe
import PairSafeEngine
import PairSafeMedia
import PairSafeSystem
import PairSafeWire

/// The `pairsafe` program. Its first thread does nothing but take signals.
@main
struct PairSafeMain: Sendable {
    static let version: String = "0.2.0"

    /// A second signal after this long means that winding down is stuck.
    private static let patience: Duration = .seconds(1)

    private let words: [[UInt8]] = ThisProcess.arguments
    private let output: OutputQueue = OutputQueue()
    private let interruptions: Interruptions = Interruptions()
    private let terminal: Terminal?
    private let frontEnd: any FrontEnd

    static func main() {
        do {
            try ThisProcess.harden()
            DecoderProcess.runIfAsked()
            runEngineIfAsked()
            let signals = Signals()
            Terminal.assumeUTF8()
            try PairSafeMain().run(taking: signals)
        } catch {
            Array("pairsafe cannot start: \(error).\n".utf8).withUnsafeBytes { try? BorrowedStream.errors.write($0) }
            exit(ExitStatus.failed.rawValue)
        }
    }

    /// The window passes on its own options, which are those of `open`.
    private static func runEngineIfAsked() {
        guard ThisProcess.arguments.first?.elementsEqual(Packets.engineArgument.utf8) == true else { return }
        Engine.run {
            let invocation = try Invocation([Array(Command.open.rawValue.utf8)] + ThisProcess.arguments.dropFirst())
            return Engine.Settings(
                home: try invocation.homePath(), rendezvous: invocation.rendezvous, idleLimit: invocation.idleLimit)
        }
    }

    private init() throws(SystemError) {
        let (isJSON, standard) = (Invocation.wantsJSON(words), Terminal.standard())
        terminal = standard ?? Terminal.controlling()
        if let standard, !isJSON {
            frontEnd = try TerminalFrontEnd(terminal: standard, output: output, interruptions: interruptions)
        } else {
            frontEnd = ScriptFrontEnd(isJSON: isJSON, output: output)
        }
    }

    private func run(taking signals: Signals) -> Never {
        // The work starts after its handler is set, since an open safe replaces that handler.
        let ready = Reply<Void>()
        let work = Task {
            await ready.value()
            return await perform()
        }
        interruptions.handle { [terminal] kind in
            guard kind == .suspend else { return work.cancel() }
            if let terminal { terminal.lend(Signals.suspendProcess) } else { Signals.suspendProcess() }
        }
        ready.give(())
        Task { await finish(with: work.value) }

        var firstRequestToEnd: Duration?
        while true {
            switch signals.next() {
            case .resize:
                (frontEnd as? TerminalFrontEnd)?.noteResize()
            case .suspend:
                interruptions.send(.suspend)
            case .interrupt where frontEnd.isInteractive && !work.isCancelled:
                interruptions.send(.interrupt)  // At a prompt this may only cancel a command.
            case .interrupt, .terminate:
                let now = SystemScheduler().now
                if let firstRequestToEnd, now - firstRequestToEnd > Self.patience { end(with: .failed) }
                firstRequestToEnd = firstRequestToEnd ?? now
                interruptions.send(.terminate)
            }
        }
    }

    private func perform() async -> ExitStatus {
        do {
            let invocation = try Invocation(words)
            guard let command = invocation.command else {
                frontEnd.show(Output(JSONEvent("version", ["version": Self.version]), ["pairsafe \(Self.version)"]))
                return .done
            }
            let passphrases = Passphrases(arguments: invocation.arguments, terminal: terminal, frontEnd: frontEnd)
            let context = Context(
                invocation: invocation, frontEnd: frontEnd, interruptions: interruptions, passphrases: passphrases,
                person: FrontEndPerson(frontEnd: frontEnd, invocation: invocation))
            return try await context.run(command)
        } catch {
            var failure = PairSafeError.describing(error)
            // An interrupted question counts as a no, but nobody refused anything.
            if Task.isCancelled, failure.kind == .refused { failure = .interrupted }
            frontEnd.show(.error(failure))
            return ExitStatus(failure.kind)
        }
    }

    private func finish(with status: ExitStatus) async {
        await frontEnd.flush()
        guard let failure = output.failure else { end(with: status) }
        output.write(Array("The output could not be written: \(failure).\n".utf8), to: .errors)
        await output.flush()
        end(with: status == .done ? .failed : status)
    }

    private func end(with status: ExitStatus) -> Never {
        terminal?.restore()
        exit(status.rawValue)
    }
}
