import Testing

@testable import PairSafe

@Suite struct LogDamageTests {
    enum Harm: CaseIterable { case flippedBit, gap, cutEnd, lostLog, lostLogAndMarks }

    private func inflict(_ harm: Harm, on host: Host) throws {
        let (path, log) = host.files(in: "/log")[0]
        let blocks = log.bytes.ranges(of: Array("PSAFEBLK".utf8)).map(\.lowerBound)
        switch harm {
        case .flippedBit: log.bytes[blocks.last! + 30] ^= 1
        case .gap: log.bytes.removeSubrange(blocks[1]..<blocks[2])
        case .cutEnd: log.bytes.removeSubrange(blocks.last!...)
        case .lostLog: try host.drive.change((host.drive.place(path).folder, "log", nil))
        case .lostLogAndMarks:
            for name in ["log", "log.marks"] { try host.drive.change((host.drive.place(path).folder, name, nil)) }
        }
    }

    private func damageWhileClosed(on host: Host) throws -> Int {
        try host.run { run in
            let machine = try run.machine()
            return try machine.verify(Machine(machine).safes, call: run.call).damaged
        }
    }

    @Test(arguments: Harm.allCases) func aLossIsReportedUntilItIsAccepted(_ harm: Harm) throws {
        try withCouple(options: SafeOptions(isStrict: true)) { couple throws in
            try couple.meet { _ in
            } ben: {
                _ = try $0.checkedNames()
            }
            #expect(try damageWhileClosed(on: couple.ana) == 0)
            try inflict(harm, on: couple.ana)
            #expect(try damageWhileClosed(on: couple.ana) == 1)
            couple.forgetEvents()
            try couple.visit { _ in #expect(couple.ana.notices == ["damaged"]) }
            #expect(try damageWhileClosed(on: couple.ana) == 1)
            try couple.visit { visit throws in
                #expect(
                    try [false, true, false].map { try visit.verify(repair: $0, cancellation: Cancellation()).damaged }
                        == [1, 1, 0])
                couple.forgetEvents()
                _ = try visit.log(cancellation: Cancellation())
                #expect(couple.ana.notices == ["damaged"])
            }
            #expect(try damageWhileClosed(on: couple.ana) == 0)
        }
    }

    @Test func aGapShowsInTheOpenSafeWithoutTheMarks() throws {
        try withCouple(options: SafeOptions(isStrict: true)) { couple throws in
            try couple.visit { _ in }
            try inflict(.gap, on: couple.ana)
            let marks = try couple.ana.drive.place(couple.ana.files(in: "/log.marks")[0].path)
            couple.ana.drive.change((marks.folder, marks.name, nil))
            try couple.visit { visit throws in
                #expect(
                    try [false, true, false].map { try visit.verify(repair: $0, cancellation: Cancellation()).damaged }
                        == [1, 1, 0])
            }
        }
    }

    @Test(arguments: [Mishap.kill, .powerCut, .fullDisk]) func noStopMakesAClosedSafeReportItsLog(_ mishap: Mishap)
        throws
    {
        var (step, wasStruck) = (0, true)
        while wasStruck {
            step += 1
            try withCouple(options: SafeOptions(isStrict: true), seed: step) { couple throws in
                couple.ana.nextFate = (mishap, step)
                let ana = couple.ana.start { try $0.open().waitUntilLocked() }
                _ = (couple.ben.start { try $0.open().checkedNames() }.result(), ana.result())
                (wasStruck, couple.ana.drive.isFull) = (ana.life.wasStruck, false)
                #expect(try damageWhileClosed(on: couple.ana) == 0, "step \(step)")
            }
        }
        #expect(step > 20)
    }
}
