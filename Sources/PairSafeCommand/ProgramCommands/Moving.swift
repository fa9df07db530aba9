import PairSafe

/// The two ends of a move to a new machine.
extension Context {
    func receiveMove() async throws {
        let isNameAsked = try frontEnd.isInteractive && !Home(path: homePath()).isSetUp()
        let machine = try await unlockOrSetUp(for: .moveReceive)
        defer { machine.close() }
        let report = try await machine.receiveMove(
            as: invocation.ownName ?? (isNameAsked ? machine.name : nil), via: invocation.rendezvous, person: person)
        show(report, "to this machine.")
        if report.safes > 0 {
            frontEnd.show(.hint("At the next opening, you and your partner compare three words once."))
        }
    }

    func sendMove() async throws {
        let machine = try await unlock(for: .moveSend)
        defer { machine.close() }
        if arguments.has(.cancel) {
            guard try await machine.cancelMove() else { return report("no-move", "No move was under way.") }
            return report("move-cancelled", "The move is cancelled. This machine keeps its safes.")
        }
        if arguments.has(.scan) {
            let picture = arguments.value(of: .scan)
            if picture == nil { frontEnd.show(.hint("Hold the new machine's QR code up to the camera...")) }
            let code = try await QRCode.scan(picture: picture, within: invocation.rendezvous.timeout)
            person.answerNextCodeQuestion(with: code)
        }
        show(
            try await machine.sendMove(
                askingIfWeaker: frontEnd.isInteractive, via: invocation.rendezvous, person: person),
            "to the new machine. This one's keys are erased.")
    }

    private func show(_ report: MoveReport, _ ending: String) {
        let text = "Moved \(counted(report.safes, "safe")) and \(counted(report.partners, "partner")) \(ending)"
        frontEnd.show(Output(JSONEvent("moved", ["safes": report.safes, "partners": report.partners]), [text]))
    }
}
