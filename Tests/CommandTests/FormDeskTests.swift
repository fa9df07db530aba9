import Glibc
import PairSafe
import PairSafeWire
import Testing

@testable import PairSafeEngine

@Suite struct FormDeskTests {
    /// The window shows the newest form, so one that came later would hide the question.
    @Test func theFormOfAWaitComesBeforeAnyQuestionOfItsWork() async throws {
        var ends: [Int32] = [0, 0]
        try #require(socketpair(AF_UNIX, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0, &ends) == 0)
        defer { for end in ends { close(end) } }
        let (desk, rounds) = (FormDesk(link: WindowLink(socket: ends[0])), 500)

        let window = ends[1]
        async let titles = onOwnThread {
            var (reader, titles, gone) = (PacketReader(socket: window), [String](), 0)
            while gone < 2 * rounds, case .packet(let packet) = reader.next(waiting: true) {
                if packet is FormGone { gone += 1 }
                guard let form = packet as? Form else { continue }
                titles.append(form.title)
                var reply = FormReply()
                (reply.id, reply.button) = (form.id, 0)
                if form.style != .waiting { desk.take(reply) }
            }
            return titles
        }
        for _ in 0..<rounds { try await desk.waiting("Waiting") { try await desk.tell("Question") } }

        let seen = try await titles
        #expect(seen.count == 2 * rounds)
        #expect(seen.indices.count { seen[$0] != ["Waiting", "Question"][$0 % 2] } == 0)
    }
}
