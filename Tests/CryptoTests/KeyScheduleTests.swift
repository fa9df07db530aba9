import PairSafeCrypto
import TestSupport
import Testing

struct KeyScheduleTests {
    let keys: Vector
    let halves: Halves
    let ana: RootSecret
    let ben: RootSecret

    init() throws {
        keys = try Vector.own("keys")
        halves = try Halves.fromVectors()
        (ana, ben) = try (keys.key("ana_root"), keys.key("ben_root"))
    }

    @Test func aMachinesKeysMatchTheVectors() throws {
        #expect(try ana.identityKey.publicKey.bytes == keys["ana_identity_public"])
        #expect(try ana.shareKey.publicKey.bytes == keys["ana_share_public"])
        #expect(try ana.metadataKey.exposed == keys["ana_metadata_key"])
        #expect(try ana.metadataKey.ledgerKey(of: halves.safe).exposed == keys["ana_ledger_key"])
        #expect(try ana.folderName == keys.text("ana_root_folder"))
    }

    @Test func thePassphraseStretchesAsInTheVectors() throws {
        let storage = try Vector.own("storage")
        let salt = Array(try storage.list("home")[0]["bytes"][19..<35])
        let passphrase = Secret(Array(try storage.text("passphrase").utf8))
        let key = try PassphraseCost(kibibytes: 8, passes: 1).stretch(passphrase, salt: salt)
        #expect(try key.exposed == storage["wrapping_key"])
    }

    @Test func aSafesKeysMatchTheVectors() throws {
        let (item, lists) = (try keys.id("item_id") as ItemID, halves.key.listsKey(of: halves.safe))
        #expect(try halves.key.exposed == keys["safe_key"])
        #expect(try halves.key.check == keys["check"])
        #expect(try ByteWriter.build(halves.anasEpoch.own.write) == keys["ana_half_keys"])
        #expect(try ByteWriter.build(halves.bensEpoch.own.write) == keys["ben_half_keys"])
        #expect(try halves.anasEpoch.tag.bytes == keys["epoch_tag"])
        #expect(try halves.bensEpoch.tag.bytes == keys["epoch_tag"])
        #expect(try lists.exposed == keys["lists_key"])
        #expect(try lists.indexKey.exposed == keys["index_key"])
        #expect(try lists.logKey.exposed == keys["log_key"])
        #expect(try lists.listKey(of: item).exposed == keys["list_key"])
        #expect(try halves.key.contentKey(of: item).exposed == keys["content_key"])
    }

    @Test func anEarlierKeyOpensOnlyInItsOwnPlace() throws {
        let (next, wrapped) = (try keys.key("next_safe_key") as SafeKey, try keys["earlier_key"])
        func unwrap(_ list: [[UInt8]], with key: SafeKey) throws -> [SafeKey] { try key.unwrapEarlier(list) }
        #expect(try unwrap([wrapped], with: next).map(\.exposed) == [halves.key.exposed])
        #expect(throws: CryptoError.notAuthentic) { try unwrap([wrapped, wrapped], with: next) }
        #expect(throws: CryptoError.notAuthentic) { try unwrap([wrapped], with: halves.key) }
    }

    @Test func bothEndsOfALinkMatchTheVectors() throws {
        let (partners, handshake) = try (Vector.own("partners"), Vector.own("handshake"))
        let transcript = try handshake["transcript_hash"]
        for (own, other) in [(ana.identityKey, ben.identityKey), (ben.identityKey, ana.identityKey)] {
            let link = try PartnerLink(own: own, partner: other.publicKey)
            #expect(try link.handover.exposed == keys["handover"])
            #expect(try link.tag(for: handshake.id("initiator_instance")) == partners["initiator_tag"])
            for role in [Role.initiator, .responder] {
                #expect(try link.proof(own: own, transcript: transcript, role: role) == partners["\(role)_proof"])
                #expect(try link.token(transcript: transcript, role: role) == partners["\(role)_token"])
            }
        }
    }

    @Test func fingerprintsMatchTheVectorsInAnyOrder() throws {
        for set in try Vector.own("sync").list("sets") {
            let entries = try set.list("entries").map { try SetEntry(id: $0.id("id"), size: $0.number("size")) }
            #expect(try ByteWriter.build(Fingerprint(of: entries).write) == set["fingerprint"])
            var other = Fingerprint(of: entries.reversed() + [SetEntry(removing: ItemID(high: 1, low: 2))])
            other.remove(SetEntry(removing: ItemID(high: 1, low: 2)))
            #expect(other == Fingerprint(of: entries))
        }
    }
}
