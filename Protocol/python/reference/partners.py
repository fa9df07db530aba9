"""partners.md: pairing, recognition and the words exchange."""

import os

from . import keys, terminal
from .encoding import Reader, Role, field, label, listed, u8
from .errors import Failure, Refused, require
from .handshake import words
from .home import Home
from .peer import Message, Peer
from .primitives import equal, seal, sha256, x25519, x25519_public
from .state import Link, Partner, Relation


def pair(peer: Peer, home: Home) -> Partner:
    """For a home that has no partner yet, and so nothing to merge or reattach."""
    transcript, role = peer.session.hash, peer.session.role
    peer.agree(terminal.words_match(peer.session.words))
    peer.channel.trust()

    own_identity = x25519_public(home.keys.identity)
    reader = peer.exchange_parsed(Message.INTRODUCTION, own_identity + field(home.state.name.encode()) + u8(False))
    identity, name, wants_to_reattach = reader.take(32), reader.name(100), reader.whole(Reader.flag)
    require(identity != own_identity, "it sent our own identity key back")
    static = x25519(home.keys.identity, identity)
    their_proof = peer.exchange(Message.IDENTITY_PROOF, keys.proof(static, transcript, role))
    require(equal(their_proof, keys.proof(static, transcript, role.other)), "its proof is wrong")

    link = Link(identity, seal(home.keys.metadata, label("handover"), keys.handover(static)), needs_words=False)
    partner = Partner(os.urandom(16), name, Relation.PAIRED, [link])
    home.state.partners.append(partner)
    home.save()
    peer.exchange(Message.STORED)
    if wants_to_reattach:
        for _ in range(2):
            peer.exchange_parsed(Message.CLAIMS, listed([]))
        peer.exchange(Message.STORED)
    return partner


def recognise(peer: Peer, home: Home, partner: Partner) -> None:
    def evidence(link: Link, role: Role) -> tuple[bytes, bytes]:
        static, transcript = x25519(home.keys.identity, link.identity), peer.session.hash
        return keys.proof(static, transcript, role), keys.token(home.handover(link), transcript, role)

    entries = [b"".join(evidence(link, peer.session.role)) for link in partner.links]
    entries += [os.urandom(64) for _ in range(-len(entries) % 8)]
    reader = peer.exchange_parsed(Message.PROOFS, listed(sorted(entries)))
    theirs = reader.each(48, lambda entry: entry.take(64))
    reader.end()

    shared, proven = [], []
    for link in partner.links:
        proof, token = evidence(link, peer.session.role.other)
        if any(equal(entry[32:], token) for entry in theirs):
            shared.append(link)
            if not link.needs_words and any(equal(entry[:32], proof) for entry in theirs):
                proven.append(link)
    if not shared:
        raise Refused(f"The other machine is not {partner.name}'s.")
    if Reader(peer.exchange(Message.GREETING, u8(not proven))).flag() or not proven:
        raise Failure("One of you has a new machine, which this program cannot confirm. Meet once with pairsafe.")
    peer.channel.trust()
    partner.links = proven[:1]
    home.save()


def fresh_words(transcript: bytes, initiator_nonce: bytes, responder_nonce: bytes) -> list[str]:
    return words(sha256(transcript + initiator_nonce + responder_nonce + label("words")))


def compare_words(peer: Peer) -> None:
    nonce = os.urandom(32)
    if peer.session.role == Role.INITIATOR:
        peer.send(Message.WORDS_COMMIT, sha256(nonce))
        nonces = nonce, peer.expect(Message.WORDS_NONCE, 32)
        peer.send(Message.WORDS_NONCE, nonce)
    else:
        commit = peer.expect(Message.WORDS_COMMIT, 32)
        nonces = peer.exchange(Message.WORDS_NONCE, nonce), nonce
        require(sha256(nonces[0]) == commit, "its nonce is not the one that it committed to")
    peer.agree(terminal.words_match(fresh_words(peer.session.hash, *nonces)))
