import PairSafeCrypto
import PairSafeProtocol
import TestSupport
import Testing

/// Both ends of one handshake. Ana dials.
struct Sessions {
    let ana: Session
    let ben: Session
    let messages: [[UInt8]]

    init(initiator: Handshake = .fresh(.initiator), responder: Handshake = .fresh(.responder)) throws {
        var (initiator, responder) = (initiator, responder)
        let first = try #require(initiator.opening)
        let answer = try responder.receive(first)
        let second = try #require(answer.reply)
        let reveal = try initiator.receive(second)
        let third = try #require(reveal.reply)
        let end = try responder.receive(third)
        ana = try #require(reveal.session)
        ben = try #require(end.session)
        messages = [first, second, third]
    }

    init(_ protection: Protection) throws {
        try self.init(
            initiator: .offering(protection, as: .initiator), responder: .offering(protection, as: .responder))
    }

    static func fromVectors() throws -> Sessions {
        let vector = try Vector.own("handshake")
        func handshake(_ role: Role) throws -> Handshake {
            try Handshake(
                role: role, hello: Hello(intent: .meet, instance: vector.id("\(role)_instance")),
                key: AgreementKey(vector.key("\(role)_secret")))
        }
        return try Sessions(initiator: handshake(.initiator), responder: handshake(.responder))
    }
}

extension Handshake {
    static func offering(_ protection: Protection, as role: Role, key: AgreementKey = AgreementKey()) -> Handshake {
        Handshake(
            role: role, hello: Hello(intent: .pair, offering: protection), key: key,
            negotiation: Negotiation(offering: protection))
    }

    static func fresh(_ role: Role, intent: Intent = .pair, key: AgreementKey = AgreementKey()) -> Handshake {
        Handshake(role: role, hello: Hello(intent: intent, instance: .random()), key: key)
    }
}

/// One end of a dialogue, with all that has happened to it.
struct DialogueEnd<Exchange: Dialogue> {
    private(set) var dialogue: Exchange
    private(set) var sent: [Message]
    private(set) var received: [Message] = []
    private(set) var outcome: Exchange.Outcome?
    private(set) var error: ProtocolError?

    init(_ dialogue: Exchange) {
        self.dialogue = dialogue
        sent = dialogue.opening
    }

    /// Takes whichever of these it has not yet seen.
    mutating func hear(_ messages: [Message]) throws {
        for message in messages.dropFirst(received.count) where error == nil {
            received.append(message)
            do {
                let turn = try dialogue.receive(message)
                sent += turn.replies
                outcome = turn.outcome
            } catch let failure as ProtocolError {
                error = failure
            }
        }
    }

    /// True if it failed in this way, and now refuses everything.
    func failedFinally(with expected: ProtocolError) throws -> Bool {
        var dialogue = dialogue
        return try error == expected && outcome == nil
            && (received + Message.oneOfEach()).allSatisfy { (try? dialogue.receive($0)) == nil }
    }
}

func converse<Exchange: Dialogue>(_ ana: Exchange, _ ben: Exchange) throws -> (
    ana: DialogueEnd<Exchange>, ben: DialogueEnd<Exchange>
) {
    var (ana, ben) = (DialogueEnd(ana), DialogueEnd(ben))
    for _ in 0..<4 {
        try ben.hear(ana.sent)
        try ana.hear(ben.sent)
    }
    return (ana, ben)
}

func tell<Exchange: Dialogue>(_ dialogue: Exchange, _ messages: [Message]) throws -> DialogueEnd<Exchange> {
    var side = DialogueEnd(dialogue)
    try side.hear(messages)
    return side
}

extension Message {
    /// Its type and body.
    var bytes: [UInt8] { Array(encoded.dropFirst(4)) }

    static func oneOfEach() throws -> [Message] {
        let vector = try Vector.own("messages")
        return try vector.names.map { try Message(parsing: vector[$0].dropFirst(4)) }
    }
}
