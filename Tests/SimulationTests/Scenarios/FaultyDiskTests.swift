import Testing

@testable import PairSafe

@Suite struct FaultyDiskTests {
    @Test(arguments: [false, true]) func whatAFailedFlushLostIsFetchedAgain(isResumed: Bool) throws {
        try withCouple(items: []) { couple throws in
            if isResumed { try couple.breakTransfer() }
            var hasFailed = false
            couple.ben.drive.failsFlush = { path in
                path.contains("/incoming/") && !exchange(&hasFailed, with: true)
            }
            try couple.visit { if !isResumed { try $0.add("film-2000000") } }
            #expect(hasFailed)
            couple.ben.drive.cutPower(in: couple.world)
            let (sent, received) = (couple.ana.files(in: "/items/"), couple.ben.files(in: "/items/"))
            try #require(sent.count == 1 && received.count == 1)
            #expect(!received[0].node.hasLostWrites)
            let isSame = received[0].node.bytes == sent[0].node.bytes
            #expect(isSame)
        }
    }

    @Test func aLockEndsTheReadingOfWhatIsStaged() throws {
        try withCouple(items: []) { couple throws in
            try couple.breakTransfer()
            var reads = 0
            couple.ben.drive.whenRead = { path in
                guard path.contains("/incoming/") else { return }
                reads += 1
                couple.world.pass(.seconds(10))
            }
            let waiting = couple.ben.start { run in
                let visit = try run.open()
                _ = visit.waitUntilLocked()
                visit.life.waitForLastMessage()
            }
            try couple.ana.run { run in
                let visit = try run.open()
                while reads == 0 && visit.lockReason == nil { couple.world.pass(.milliseconds(5)) }
            }
            try waiting.result().get()
            #expect(reads == 1)

            couple.ben.drive.whenRead = { _ in }
            let before = couple.lan.bytesSent
            #expect(try couple.names() == ["film-2000000"])
            #expect(couple.lan.bytesSent - before < 1_000_000)
        }
    }
}
