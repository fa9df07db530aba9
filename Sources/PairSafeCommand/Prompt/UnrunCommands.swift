import PairSafe

/// The commands of a script that a lock has kept from their work.
struct UnrunCommands {
    let frontEnd: any FrontEnd
    /// One that was to go on after a reopening.
    let interrupted: [UInt8]?

    static func done(_ command: String, _ succeeded: Bool) -> Output {
        Output(JSONEvent("done", ["command": command, "ok": succeeded]), [])
    }

    /// Returns false if there are any.
    func report(after reason: LockReason) -> Bool {
        let names = ([interrupted].compactMap(\.self) + frontEnd.unrunCommands).compactMap {
            SplitLine($0).words.first?.text
        }
        func isFulfilled(_ name: String) -> Bool {
            PromptCommand(typed: name) == .lock || (PromptCommand(typed: name) == .wait && !reason.isCutOff)
        }
        let missed = names.count { !isFulfilled($0) }
        if missed > 0 {
            let text = "The safe locked with \(counted(missed, "command")) still to run."
            frontEnd.show(.error(PairSafeError(.locked(reason), "not-run", text)))
        }
        frontEnd.show(names.map { Self.done($0, isFulfilled($0)) })
        return missed == 0
    }
}
