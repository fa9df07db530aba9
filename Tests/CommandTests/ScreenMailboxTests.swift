import Testing

@testable import PairSafeCommand

@Suite struct ScreenMailboxTests {
    private func workOfOpenSafe() -> ScreenMailbox.Work {
        var work = ScreenMailbox.Work()
        work.prompt = SafePrompt(
            name: "holiday", partner: "ben",
            complete: {
                Completion(of: $0) {
                    []
                } trashed: {
                    []
                }
            }, noteActivity: {},
            cancelCommand: { false }, lock: {}, isLocked: { false })
        return work
    }

    private func lasting(_ text: String) -> Output {
        var message = Output.hint(text)
        message.outlivesSafe = true
        return message
    }

    @Test func whatIsSaidOfALockWaitsForTheOrdinaryScreen() {
        var work = workOfOpenSafe()
        work.post(lasting("The add was cut short."), afterLock: true)
        #expect(work.messages.isEmpty)
        work.leaveSafe()
        work.post(lasting("Locked."), afterLock: true)
        #expect(work.messages.flatMap(\.lines) == ["The add was cut short.", "Locked."])
    }

    @Test func aLockDropsOnlyTheWaitingMessagesThatMayNameItems() {
        var work = workOfOpenSafe()
        work.post(.hint("ben added letter.txt."), afterLock: false)
        work.post(lasting("No backup was made."), afterLock: false)
        #expect(work.messages.count == 2)
        work.post(.hint("letter.txt could not be read."), afterLock: true)
        work.leaveSafe()
        #expect(work.messages.flatMap(\.lines) == ["No backup was made."])
    }

    @Test func theNewsOfOneLockIsNotRepeatedAtTheNext() {
        var work = workOfOpenSafe()
        work.post(lasting("The add was cut short."), afterLock: true)
        work.leaveSafe()
        (work.messages, work.hasLeftSafe, work.prompt) = ([], false, workOfOpenSafe().prompt)
        work.leaveSafe()
        #expect(work.messages.isEmpty)
    }
}
