import PairSafe
import PairSafeMedia
import PairSafeSystem

extension Context {
    /// How long `doctor` looks for other machines, unless `--timeout` says otherwise.
    private static let glance: Duration = .seconds(3)

    func doctor() async throws -> ExitStatus {
        let problems = Monitor(0, on: SystemScheduler())
        let report: @Sendable (Finding) -> Void = { [frontEnd] finding in
            if finding.verdict == .problem { problems.update { $0 += 1 } }
            frontEnd.show(Output(finding))
        }
        let (storage, rendezvous) = (StorageChecks(home: try homePath()), invocation.rendezvous)
        let network = NetworkChecks(
            route: rendezvous.route, patience: arguments.has(.timeout) ? rendezvous.timeout : Self.glance,
            report: report)
        try await onOwnThread {
            try network.run()
            storage.run().forEach(report)
            report(PostQuantumCheck.run())
            PartChecks.run(reporting: report)
        }
        let count = problems.withLock { $0 }
        frontEnd.show(.hint(count == 0 ? "No problem was found." : "Found \(counted(count, "problem"))."))
        return count == 0 ? .done : .failed
    }
}

extension Output {
    fileprivate init(_ finding: Finding) {
        func column(_ text: String, width: Int) -> String {
            text + String(repeating: " ", count: max(width - text.count, 1))
        }
        let (subject, verdict) = (finding.subject.rawValue, finding.verdict.rawValue)
        let heading = column(verdict, width: 9) + column(subject, width: 13)
        let advice = finding.advice.isEmpty ? [] : [column("", width: heading.count) + finding.advice]
        // Scripts know the optional parts under one subject.
        let isPart = [.confinement, .heic, .fuse, .formats].contains(finding.subject)
        var event = JSONEvent(
            "check",
            [
                "subject": isPart ? Finding.Subject.programs.rawValue : subject, "verdict": verdict,
                "message": finding.message, "advice": finding.advice,
            ])
        if isPart { event.add("part", subject) }
        self.init(
            event, [heading + finding.message] + advice,
            tone: finding.verdict == .problem ? .highlightedResult : .result)
    }
}
