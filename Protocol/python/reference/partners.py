"""partners.md: pairing, recognition and the words exchange, with the record of protection from extended.md."""

import os

from . import keys, mlkem, terminal
from .encoding import Reader, Role, field, label, listed, u8
from .errors import Failure, Refused, require
from .handshake import words
from .home import Home
from .peer import DECLINED, Message, Peer
from .primitives import equal, seal, sha256, x25519, x25519_public
from .session import Session
from .state import Link, Partner, Relation


def pair(peer: Peer, home: Home) -> Partner:
    """For a home that has no partner yet, and so nothing to merge or reattach."""
    session = peer.session
    if session.is_extended:
        compare_words(peer)
    else:
        peer.agree(terminal.words_match(words(session.words_digest)))
    peer.channel.trust()

    own_identity = x25519_public(home.keys.identity)
    reader = peer.exchange_parsed(Message.INTRODUCTION, own_identity + field(home.state.name.encode()) + u8(False))
    identity, name, wants_to_reattach = reader.take(32), reader.name(100), reader.whole(Reader.flag)
    require(identity != own_identity, "it sent our own identity key back")
    handover = keys.handover(x25519(home.keys.identity, identity))
    proofs = {role: session.proof(role, home.keys.identity, identity, handover) for role in Role}
    their_proof = peer.exchange(Message.IDENTITY_PROOF, proofs[session.role])
    require(equal(their_proof, proofs[session.role.other]), "its proof is wrong")

    link = Link(identity, seal(home.keys.metadata, label("handover"), handover), needs_words=False)
    partner = Partner(os.urandom(16), name, Relation.PAIRED, [link], session.protection)
    home.state.partners.append(partner)
    home.save()
    peer.exchange(Message.STORED)
    if wants_to_reattach:
        for _ in range(2):
            peer.exchange_parsed(Message.CLAIMS, listed([]))
        peer.exchange(Message.STORED)
    return partner


def recognise(peer: Peer, home: Home, partner: Partner) -> None:
    session = peer.session

    def evidence(link: Link, role: Role) -> tuple[bytes, bytes]:
        handover = home.handover(link)
        return session.proof(role, home.keys.identity, link.identity, handover), keys.token(
            handover, session.hash, role
        )

    def was_made_here(link: Link) -> bool:
        """Checking an extended proof takes no identity key, so it would succeed on a link that came by a move."""
        return equal(keys.handover(x25519(home.keys.identity, link.identity)), home.handover(link))

    entries = [b"".join(evidence(link, session.role)) for link in partner.links]
    entries += [os.urandom(64) for _ in range(-len(entries) % 8)]
    reader = peer.exchange_parsed(Message.PROOFS, listed(sorted(entries)))
    theirs = reader.each(48, lambda entry: entry.take(64))
    reader.end()

    shared, proven = [], []
    for link in partner.links:
        proof, token = evidence(link, session.role.other)
        if any(equal(entry[32:], token) for entry in theirs):
            shared.append(link)
            if not link.needs_words and was_made_here(link) and any(equal(entry[:32], proof) for entry in theirs):
                proven.append(link)
    if not shared:
        raise Refused(f"The other machine is not {partner.name}'s.")
    session.link_carry_key(map(home.handover, shared))
    if greet(peer, partner, needs_words=not proven):
        raise Failure("One of you has a new machine, which this program cannot confirm. Meet once with pairsafe.")
    peer.channel.trust()
    partner.links, partner.protection = proven[:1], session.protection
    home.save()


def greet(peer: Peer, partner: Partner, needs_words: bool) -> bool:
    """Returns whether either side needs words. A connection that either finds weaker is declined without asking."""
    session = peer.session
    is_weaker = session.protection < partner.protection
    if is_weaker and session.is_extended:
        peer.send(Message.WEAKER)
    peer.send(Message.GREETING, u8(needs_words))
    kind, reader = peer.receive()
    if kind == Message.WEAKER and session.is_extended:
        reader.end()
        is_weaker = True
        kind, reader = peer.receive()
    require(kind == Message.GREETING, f"it sent {kind.name} in place of GREETING")
    they_need_words = reader.whole(Reader.flag)
    if is_weaker:
        peer.abort(DECLINED)
        raise Refused(f"This connection has less protection than an earlier one with {partner.name}. {remedy(session)}")
    return needs_words or they_need_words


def remedy(session: Session) -> str:
    if not session.is_extended:
        return "The other machine runs release 1, or is not theirs. They must upgrade pairsafe."
    machine = "The other machine" if mlkem.is_available() else "This machine"
    return f"{machine} lacks ML-KEM. Give it OpenSSL 3.5 or later, or meet once with pairsafe, which can ask you both."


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
