import PairSafeCrypto
import PairSafeProtocol
import PairSafeStore
import PairSafeSystem

@testable import PairSafe

/// A partner whose program keeps its own halves, every connection's keys, and every byte that it receives.
final class Cheat {
    private struct Recording {
        let transcript: Session
        let receivingKey: ChannelKey
        let carryKey: CarryKey
        let pipes: [Pipe]
    }

    private struct Guess: ItemKeys {
        let list: ListsKey
        let content: ContentKey

        func checkOpen() {}
        func newItem() -> (id: ItemID, epoch: UInt32) { (.random(), 0) }
        func listKey(of id: ItemID, epoch: UInt32) -> ListKey { list.listKey(of: id) }
        func contentKey(of id: ItemID, epoch: UInt32) -> ContentKey { content }
    }

    private var recordings: [Recording] = []
    private var halves: [(epoch: Epoch, half: Half)] = []
    private var safe = SafeID.random()

    func record(_ session: Session, of run: Run) {
        recordings.append(
            Recording(
                transcript: session, receivingKey: session.receivingKey, carryKey: session.carryKey,
                pipes: run.life.pipes))
    }

    func keepHalves(of machine: MachineCore) throws {
        let record = machine.store.state.safes[0]
        safe = record.id
        halves += try machine.halves(of: record)
    }

    /// Opens as usual, recording.
    func open(_ run: Run) throws -> SafeSession {
        let visit = try run.open()
        record(visit.connection.session, of: run)
        try keepHalves(of: visit.machine)
        return visit
    }

    var messages: [Message] { recordings.flatMap(messages(in:)) }

    /// The names of the items on `victim`'s disk that some combination of the recorded secrets decrypts.
    func loot(from victim: Run) throws -> Set<String> {
        let items = try victim.machine(holdingHome: false).store.items(of: safe)
        let ids = items.look { $0.ids(.held) }
        let secrets = recordings.flatMap { self.secrets(in: $0, items: ids) }
        let safeKeys = halves.flatMap { epoch, half in
            let part = half.part(for: .opening, safe: safe, epoch: epoch.number, item: .none)
            return secrets.flatMap {
                [half.joined(with: Half($0)), part.key(joining: KeyPart($0), for: .opening, item: .none)]
            }
            .filter { $0.check == epoch.check }
        }
        let names = try ids.compactMap { id -> String? in
            let joined = halves.flatMap { epoch, half -> [ContentKey] in
                let part = half.part(for: .item, safe: safe, epoch: epoch.number, item: id)
                let theirs = secrets.flatMap {
                    [KeyPart($0), Half($0).part(for: .item, safe: safe, epoch: epoch.number, item: id)]
                }
                return theirs.map { part.key(joining: $0, for: .item, item: id) }
            }
            let file = try items.open(id)
            for key in safeKeys {
                for content in joined + [key.contentKey(of: id)] {
                    let guess = Guess(list: key.listsKey(of: safe), content: content)
                    guard let reader = try? ItemReader(id, file: file, keys: guess) else { break }
                    if (try? reader.content(at: 0)) != nil { return readable(reader.listing.name) }
                }
            }
            return nil
        }
        return Set(names)
    }

    /// Replaces our own copy of an item by one with the same ID and another name.
    func rename(_ item: Item, to name: String, in visit: SafeSession) throws {
        struct Forger: ItemKeys {
            let id: ItemID
            let keys: any KeySource

            func checkOpen() {}
            func newItem() -> (id: ItemID, epoch: UInt32) { (id, 0) }
            func listKey(of id: ItemID, epoch: UInt32) throws -> ListKey { try keys.listKey(of: id, epoch: epoch) }
            func contentKey(of id: ItemID, epoch: UInt32) -> ContentKey { .random() }
        }
        var listing = try visit.contents.files.reader(of: item).listing
        listing.name = Array(name.utf8)
        let writer = ItemWriter(store: visit.store, keys: Forger(id: ItemID(hex: item.id)!, keys: visit.keys))
        let entry = try writer.stage(listing) { buffer in
            buffer.initializeMemory(as: UInt8.self, repeating: 0)
            return item.size
        }
        _ = try visit.store.commit([entry])
    }

    private func secrets(in recording: Recording, items: [ItemID]) -> [Secret] {
        let (session, sender) = (recording.transcript, recording.transcript.role.other)
        let headers =
            [Label.half.bytes + session.transcript + [sender.rawValue] + safe.bytes]
            + items.map { session.partHeader(item: $0, by: sender) }
        let wrapped = messages(in: recording).flatMap { message -> [[UInt8]] in
            switch message {
            case .half(let bytes), .openingPart(let bytes): [bytes]
            case .parts(_, let parts): parts.compactMap { $0 }
            default: []
            }
        }
        return wrapped.flatMap { bytes in
            headers.compactMap { (try? recording.carryKey.unwrap(bytes, header: $0) as KeyPart)?.secret }
        }
    }

    private func messages(in recording: Recording) -> [Message] {
        let handshake = Handshake.openingSize + (recording.transcript.role == .responder ? Handshake.revealSize : 0)
        var rest = (recording.pipes.map(\.received).max { $0.count < $1.count } ?? []).dropFirst(handshake)
        if recording.transcript.protection != .classical {
            rest = rest.dropFirst(
                Addition.lengthSize + rest.prefix(Addition.lengthSize).reduce(0) { $0 << 8 | Int($1) })
        }
        var cipher = FrameCipher(key: recording.receivingKey)
        var channel = Channel(now: .zero)
        channel.trust()
        var messages: [Message] = []
        while rest.count > 4,
            let size = try? FrameCipher.sealedSize(header: Array(rest.prefix(4)), allowance: .trusted),
            let frame = try? cipher.open(header: Array(rest.prefix(4)), sealed: rest.dropFirst(4).prefix(size))
        {
            rest = rest.dropFirst(4 + size)
            if case .data = frame { try? channel.receive(frame, at: .zero) }
            while let message = try? channel.nextMessage() { messages.append(message) }
        }
        return messages
    }
}
