import PairSafe
import PairSafeWire

/// The two ends of a move to a new machine.
struct MoveFlow: Sendable {
    let engine: Engine
    let machine: Machine
    private var desk: FormDesk { engine.desk }
    private var meeting: MeetingFlow { MeetingFlow(engine: engine, machine: machine) }

    func receive() async throws {
        let person = WindowPerson(desk)
        defer { person.withdrawCode() }
        let report = try await meeting.meeting(
            tr("Waiting for the Old Machine"), tr("Keep both machines awake until the move is done.")
        ) {
            try await machine.receiveMove(as: machine.name, via: engine.settings.rendezvous, person: person)
        }
        person.withdrawCode()
        let text = tr("At the next opening, you and your partner compare three words once.")
        try await desk.tell(
            trCount("Moved %s Safe", "Moved %s Safes", report.safes), ([text] + person.notices).joined(separator: "\n"))
    }

    /// Returns nil if the machine keeps its keys.
    func send() async throws -> String? {
        let isUnderWay = machine.safes.contains { $0.state == .moving }
        let form = Form(
            tr("Move to a New Machine"),
            tr(
                "On the new machine, choose “Move From an Old Machine”. Once it has everything, this machine’s keys are erased."
            ),
            icon: "computer-symbolic",
            buttons: [.cancel, .init(.suggested, tr("Continue"))]
                + (isUnderWay ? [.init(.plain, tr("Give Up the Move"))] : []))
        if try await desk.ask(form).button == 2 {
            _ = try await machine.cancelMove()
            return nil
        }
        let report = try await meeting.meeting(
            tr("Waiting for the New Machine"), tr("Keep both machines awake until the move is done.")
        ) {
            try await machine.sendMove(
                askingIfWeaker: true, via: engine.settings.rendezvous, person: WindowPerson(desk))
        }
        return trCount(
            "Moved %s safe to the new machine. This one’s keys are erased.",
            "Moved %s safes to the new machine. This one’s keys are erased.", report.safes)
    }
}
