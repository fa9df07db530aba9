"""opening.md, from the agendas to an open safe."""

import os
import unicodedata

from . import disk, keys, mlkem, terminal
from .agenda import Agenda, Aim, Purpose, Summary, epoch_mark
from .contents import Folder
from .encoding import Role, label, u8
from .errors import Failure, Refused, require
from .home import Home
from .keys import SafeKeys
from .partners import compare_words
from .peer import Message, Peer
from .primitives import seal, sign, unseal, verify
from .state import Epoch, Partner, Protection, Relation, Rules, Safe, Standing


def same_name(first: str, second: str) -> bool:
    return unicodedata.normalize("NFC", first) == unicodedata.normalize("NFC", second)


def bound(purpose: str, transcript: bytes, sender: Role, safe: bytes) -> bytes:
    return label(purpose) + transcript + u8(sender) + safe


class Opening:
    """A meeting with the home's only partner, who has been recognised."""

    def __init__(self, peer: Peer, home: Home, partner: Partner) -> None:
        self._peer = peer
        self._home = home
        self._partner = partner
        self._transcript = peer.session.hash
        self._role = peer.session.role

    def open(self, safe: Safe) -> SafeKeys:
        theirs = self._trade_agendas(Purpose(Aim.OPEN, safe.id))
        summary = theirs.summary(safe.id)
        if not summary:
            raise Refused(f"{self._partner.name} does not have {safe.name}.")
        # A create that names this safe as unfinished counts as opening it.
        if theirs.purpose != Purpose(Aim.OPEN) and theirs.purpose.safe != safe.id:
            raise Refused(f"{self._partner.name} did not ask to open {safe.name}.")
        if summary.has_drops or self._summary(safe).has_drops:
            raise Failure(f"Drops wait in the inbox of {safe.name}, and only pairsafe can take them in.")
        common = [e for e in self._usable(safe) if epoch_mark(e, self._transcript, self._role.other) in summary.marks]
        if not common:
            raise Failure("One of the two homes is a copy from before a rekey. Use the newer one.")
        epoch = max(common, key=lambda epoch: epoch.rank)
        half = self._home.half(safe, epoch)

        self._prepare(safe.rules)
        if self._peer.session.protection != Protection.HYBRID and epoch.their_drop_kem_key:
            # Before any half crosses, so that an opening which breaks off still leads to the advice to rekey.
            epoch.their_drop_kem_key = None
            self._home.save()
        holding = sign(keys.holder_key(half, safe.id), bound("holding", self._transcript, self._role, safe.id))
        their_holding = self._peer.exchange(Message.HOLDING, holding)
        verify(epoch.their_keys[:32], bound("holding", self._transcript, self._role.other, safe.id), their_holding)
        drop_kem_key = self._trade_drop_keys(safe, half)
        unlocked = SafeKeys.unlock(safe, epoch, half, self._trade_halves(safe, epoch.number, half, epoch.their_keys))
        if drop_kem_key and not epoch.their_drop_kem_key:
            terminal.tell(f'{safe.name} has been opened without ML-KEM. Run "rekey" in pairsafe to give it new halves.')
        self._settle(safe, epoch, max(safe.openings, summary.openings) + 1, drop_kem_key)
        return unlocked

    def create(self, name: str, rules: Rules) -> SafeKeys:
        theirs = self._trade_agendas(Purpose(Aim.CREATE, new=(name, rules)))
        new = theirs.purpose.new
        if theirs.purpose == Purpose(Aim.OPEN):
            self._peer.agree(True)
        elif not (new and same_name(new[0], name) and new[1] == rules):
            raise Refused(f"{self._partner.name} did not ask to create {name} with the same options.")

        self._prepare(rules)
        safe = Safe(self._peer.session.new_safe_id, name, self._partner.id, rules, self._role, Standing.PENDING, [])
        half = os.urandom(32)
        own_keys = keys.half_keys(half, safe.id)
        their_keys = self._peer.exchange(Message.NEW_KEYS, own_keys)
        require(their_keys[:32] != own_keys[:32], "it sent our own holder key back")
        drop_kem_key = self._trade_drop_keys(safe, half)
        given = self._trade_halves(safe, 0, half, their_keys)
        check = keys.check(keys.safe_key(safe, keys.contribution(safe, 0, half), given))
        epoch = Epoch(own_keys, their_keys, check, [], [])

        self._home.store_half(safe, epoch, half)
        safe.epochs.append(epoch)
        self._home.state.safes.append(safe)
        self._settle(safe, epoch, 1, drop_kem_key)
        return SafeKeys.unlock(safe, epoch, half, given)

    def _usable(self, safe: Safe) -> list[Epoch]:
        """With no half at all, every epoch is offered, so that opening reports the missing file."""
        return [epoch for epoch in safe.epochs if self._home.half_file(safe, epoch).exists()] or safe.epochs

    def _summary(self, safe: Safe) -> Summary:
        return Summary(
            id=safe.id,
            marks=[epoch_mark(epoch, self._transcript, self._role) for epoch in self._usable(safe)],
            openings=safe.openings,
            confirmed_openings=safe.confirmed_openings,
            allows_export=safe.rules.allows_export,
            read_limit=safe.rules.read_limit,
            has_backup=any(epoch.tag in self._home.state.recovery.backed_up_epochs for epoch in safe.epochs),
            has_drops=bool(self._home.files(safe, Folder.INBOX)),
        )

    def _trade_agendas(self, purpose: Purpose) -> Agenda:
        state = self._home.state
        summaries = [self._summary(safe) for safe in state.safes]
        ours = Agenda(purpose, summaries, [tombstone.safe for tombstone in state.tombstones], is_leaving=False)
        theirs = self._peer.exchange_parsed(Message.AGENDA, bytes(ours)).whole(Agenda.read)
        for safe in state.safes:
            self._record_news(safe, theirs)
        self._partner.relation = Relation.GONE if theirs.is_leaving else Relation.PAIRED
        self._home.save()
        self._peer.exchange(Message.STORED)
        if theirs.is_leaving:
            raise Refused(f"{self._partner.name} has unpaired.")
        if theirs.purpose.aim == Aim.SYNC:
            raise Failure(f'{self._partner.name} ran "sync", which this program does not do. Both must open.')
        return theirs

    def _record_news(self, safe: Safe, theirs: Agenda) -> None:
        if summary := theirs.summary(safe.id):
            safe.rules.allows_export &= summary.allows_export
            safe.rules.read_limit = min(safe.rules.read_limit, summary.read_limit)
            known_backups = self._home.state.recovery.backed_up_by_partner
            if summary.has_backup and safe.id not in known_backups:
                terminal.tell(f"{self._partner.name} has a backup of their half of {safe.name}.")
                known_backups.append(safe.id)
            if safe.standing == Standing.CLOSED:
                safe.standing = Standing.READY
            if safe.openings < summary.confirmed_openings or summary.openings < safe.confirmed_openings:
                terminal.tell(f"One of the two homes has an old copy of {safe.name}. Opening brings it up to date.")
        elif safe.id in theirs.tombstones:
            terminal.tell(f"{self._partner.name} has destroyed their half of {safe.name}.")
            if not safe.rules.always_words:
                safe.standing = Standing.CLOSED

    def _prepare(self, rules: Rules) -> None:
        if rules.always_words:
            compare_words(self._peer)
        self._peer.channel.tighten()

    def _trade_drop_keys(self, safe: Safe, half: bytes) -> bytes | None:
        """Returns the partner's public ML-KEM drop key, which only a hybrid connection carries."""
        if self._peer.session.protection != Protection.HYBRID:
            return None
        return mlkem.checked(self._peer.exchange(Message.DROP_KEY, mlkem.public_key(keys.drop_kem_seed(half, safe.id))))

    def _trade_halves(self, safe: Safe, epoch: int, half: bytes, their_keys: bytes) -> bytes:
        """Returns the partner's half, or their opening part."""
        carry_key, own = self._peer.session.carry_key, keys.contribution(safe, epoch, half)
        self._peer.channel.check()
        sealed = self._peer.exchange(
            Message.OPENING_PART if safe.rules.is_strict else Message.HALF,
            seal(carry_key, bound("half", self._transcript, self._role, safe.id), own),
        )
        given = unseal(carry_key, bound("half", self._transcript, self._role.other, safe.id), sealed)
        require(given != own, "it sent our own secret back")
        require(safe.rules.is_strict or keys.half_keys(given, safe.id) == their_keys, "it sent another half")
        return given

    def _settle(self, safe: Safe, epoch: Epoch, openings: int, drop_kem_key: bytes | None) -> None:
        safe.openings = min(openings, 2**32 - 1)
        self._home.save()
        self._peer.exchange(Message.STORED)
        kept = [other for other in safe.epochs if other is epoch or other.number > epoch.number]
        for other in safe.epochs:
            if other not in kept:
                disk.shred(self._home.half_file(safe, other))
        safe.epochs, safe.standing = kept, Standing.READY
        safe.confirmed_openings, safe.advises_rekey = safe.openings, False
        epoch.their_drop_kem_key = drop_kem_key
        self._home.save()
        self._peer.exchange(Message.READY)
