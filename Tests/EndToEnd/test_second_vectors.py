"""The second implementation gives the known answers of Protocol/vectors, and its plaintext stays in its folder."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from harness.files import read_tree, write_tree
from harness.run import PATIENCE, Status
from harness.second import PROTOCOL, start_second
from reference import codes, entries, features, handshake, keys, mlkem, partners, records, visit
from reference.agenda import Agenda, epoch_mark
from reference.backup import Backup
from reference.channel import Frame, FrameCipher, pulse
from reference.contents import Folder
from reference.destination import Destination
from reference.drops import drop_keys
from reference.encoding import Reader, Role
from reference.errors import Malformed, Unsupported, WrongSecret
from reference.home import Home
from reference.items import CHECKSUM_SIZE, Item, StoredFile, padded_size, passes_checksum
from reference.opening import bound
from reference.primitives import sign, unseal, x25519, x25519_public
from reference.session import Session
from reference.state import Epoch, Kind, Layout, Protection, Rules, Safe, Standing


def load(name):
    """Hexadecimal becomes bytes, and other text stays."""

    def decoded(value):
        try:
            return bytes.fromhex(value)
        except (TypeError, ValueError):
            return value

    text = (PROTOCOL / "vectors" / f"{name}.json").read_text()
    return json.loads(text, object_hook=lambda fields: SimpleNamespace(**{k: decoded(v) for k, v in fields.items()}))


KEYS, HANDSHAKE, STORAGE, STRICT, EXTENDED = map(load, ["keys", "handshake", "storage", "strict", "extended"])
T, SAFE_ID = HANDSHAKE.transcript_hash, KEYS.safe_id
SIDES = [("initiator", Role.INITIATOR, KEYS.ana_half), ("responder", Role.RESPONDER, KEYS.ben_half)]
each_side = pytest.mark.parametrize(("side", "role", "half"), SIDES, ids=[side for side, *_ in SIDES])


@pytest.fixture
def home(tmp_path):
    write_tree(tmp_path, {file.path: file.bytes for file in STORAGE.home})
    # Decomposed, in UTF-16 and with a line's end: the same passphrase.
    typed = f" {STORAGE.passphrase}\r\n".replace("é", "e\u0301").encode("utf-16")
    return Home.unlock(tmp_path, lambda: keys.normal_passphrase(typed))


def test_a_home_opens_down_to_its_item(home):
    (safe,) = home.safes
    (epoch,) = safe.epochs
    assert (home.root.secret, home.keys.ledger(SAFE_ID)) == (KEYS.ana_root, KEYS.ana_ledger_key)
    assert (home.half(safe, epoch), epoch.tag) == (KEYS.ana_half, KEYS.epoch_tag)
    assert home.handover(home.state.partners[0].links[0]) == KEYS.handover
    contents = home.contents(safe, Folder.SAFE)
    assert (contents.removed, contents.damage) == ({STORAGE.removed_item_id}, None)

    unlocked = keys.SafeKeys.unlock(safe, epoch, KEYS.ana_half, KEYS.ben_half)
    item = Item.open(KEYS.item_id, contents.stored[KEYS.item_id], unlocked)
    assert passes_checksum(item.stored.path)
    assert (item.listing.name.decode(), item.listing.added) == (STORAGE.item.name, STORAGE.item.added)
    assert unlocked.standard_content_key(0, item.id) == KEYS.content_key
    assert b"".join(item.content(KEYS.content_key)) == STORAGE.item.content


def test_records_under_a_list_key(home):
    (safe,) = home.safes
    unlocked, vector = keys.SafeKeys.unlock(safe, safe.epochs[0], KEYS.ana_half, KEYS.ben_half), load("records")
    assert vector.name.record_id.startswith(records.place(KEYS.item_id, records.NAME))
    for record in vector.name, vector.albums:
        stored = StoredFile(write_tree(home.path, {"record": record.file}) / "record")
        assert records.payload(record.record_id, KEYS.item_id, stored, unlocked) == record.payload


def test_the_state_is_written_as_it_was_read(home):
    stored = (home.path / home.keys.folder / "state").read_bytes()
    assert bytes(home.state) == unseal(KEYS.ana_metadata_key, stored[:10], stored[10:])


def test_a_state_of_version_2_is_written_in_the_lowest_version_that_says_everything(home):
    path = home.path / home.keys.folder / "state"
    first_layout, stored = bytes(home.state), EXTENDED.state_file
    path.write_bytes(stored)
    home.reload()
    assert bytes(home.state) == unseal(KEYS.ana_metadata_key, stored[:10], stored[10:])
    (partner,), (safe,) = home.state.partners, home.safes
    for record, name, value, nothing in [
        (partner, "protection", Protection.HYBRID, Protection.CLASSICAL),
        (safe, "is_nearby", True, False),
        (safe.epochs[0], "their_drop_kem_key", EXTENDED.drop_kem_key, None),
    ]:
        assert (home.state.layout, getattr(record, name)) == (Layout.SECOND, value)
        setattr(record, name, nothing)
    home.save()
    home.reload()
    assert (path.read_bytes()[:10], bytes(home.state)) == (b"PSAFESTA\0\1", first_layout)


def test_a_nearby_safe_is_refused_before_any_meeting(world):
    ana = world.machine("ana")
    write_tree(ana.home, {file.path: file.bytes for file in STORAGE.home})
    next(ana.home.glob("*/state")).write_bytes(EXTENDED.state_file)
    ana.passphrase_file.write_text(STORAGE.passphrase)
    assert "only nearby" in start_second(ana, "open", "holiday", *world.routes()[0]).finish(Status.REFUSED)


def test_padded_sizes_fingerprints_and_earlier_keys():
    assert [padded_size(case.size) for case in STORAGE.padded_sizes] == [case.padded for case in STORAGE.padded_sizes]
    for case in load("sync").sets:
        assert entries.fingerprint({entry.id: entry.size for entry in case.entries}) == case.fingerprint
    assert keys.earlier(KEYS.next_safe_key, [KEYS.earlier_key]) == [KEYS.safe_key]


@each_side
def test_the_handshake(side, role, half):
    messages = HANDSHAKE.first_message, HANDSHAKE.second_message, HANDSHAKE.third_message
    session = Session(role, getattr(HANDSHAKE, f"{side}_secret"), messages)
    session.link_carry_key([KEYS.handover])
    assert (session.hash, session.carry_key, session.protection) == (T, HANDSHAKE.carry_key, Protection.CLASSICAL)
    assert handshake.words(session.words_digest) == HANDSHAKE.words
    assert (session.frame_key(role), session.new_safe_id) == (getattr(HANDSHAKE, f"{side}_key"), HANDSHAKE.new_safe_id)


@each_side
@pytest.mark.parametrize(("form", "protection"), [("plain", Protection.EXTENDED), ("hybrid", Protection.HYBRID)])
def test_the_extended_handshake(side, role, half, form, protection):
    vector = {name.removeprefix(f"{form}_"): value for name, value in vars(EXTENDED).items()}
    messages = vector["first_message"], vector["second_message"], vector["third_message"]
    assert all(map(handshake.is_marked, messages[:2]))
    kem_secret = EXTENDED.ml_kem_secret if form == "hybrid" else b""
    session = Session(role, getattr(HANDSHAKE, f"{side}_secret"), messages, kem_secret)
    assert (session.hash, session.protection) == (vector["transcript_hash"], protection)
    assert (session.frame_key(role), session.carry_key) == (vector[f"{side}_key"], vector["carry_key"])
    session.link_carry_key([KEYS.handover, KEYS.handover])
    assert session.carry_key == vector["linked_carry_key"]

    identities = [keys.MachineKeys(root).identity for root in (KEYS.ana_root, KEYS.ben_root)]
    own, theirs = identities if role == Role.INITIATOR else reversed(identities)
    for sender in Role:
        assert (
            session.proof(sender, own, x25519_public(theirs), KEYS.handover) == vector[f"{sender.name.lower()}_proof"]
        )


def test_an_addition_may_have_unknown_features_but_only_in_rising_order():
    assert features.read_addition(EXTENDED.hybrid_third_message[32:]) == {1: EXTENDED.ml_kem_ciphertext, 2: b""}
    assert features.accept(EXTENDED.ml_kem_seed, features.addition({2: b"", 700: b"later"})) == b""
    for wrong in "000a 0002 00020000 00020000", "000a 0002 00030000 00020000", "0003 0000 00", "0002 0001":
        with pytest.raises(Malformed):
            features.read_addition(bytes.fromhex(wrong))


def file_key(drop, ending):
    """Of a drop that ends thus, before its checksum."""
    data = b"the item" + ending + bytes(CHECKSUM_SIZE)
    stored = SimpleNamespace(size=len(data), read=lambda offset, count: data[offset : offset + count])
    epoch = Epoch(KEYS.ana_half_keys, KEYS.ben_half_keys, KEYS.check, [], [])
    safe = Safe(SAFE_ID, "holiday", bytes(16), Rules(Kind.STANDARD), Role.INITIATOR, Standing.READY, [epoch])
    return drop_keys(drop, stored, safe, epoch, {role: half for _, role, half in SIDES}).keys[0]


def test_without_ml_kem_a_hybrid_drop_is_told_from_a_damaged_one(monkeypatch):
    monkeypatch.setattr(mlkem, "_library", lambda: None)
    assert file_key(EXTENDED.drop_id, EXTENDED.drop_seal) == EXTENDED.drop_key
    with pytest.raises(Unsupported):
        file_key(EXTENDED.hybrid_drop_id, EXTENDED.hybrid_drop_ciphertext + EXTENDED.hybrid_drop_seal)
    with pytest.raises(Malformed):
        file_key(EXTENDED.hybrid_drop_id, EXTENDED.hybrid_drop_ciphertext[::-1] + EXTENDED.hybrid_drop_seal)


def check_ml_kem():
    seed, hybrid_ending = EXTENDED.ml_kem_seed, EXTENDED.hybrid_drop_ciphertext + EXTENDED.hybrid_drop_seal
    assert features.read_addition(features.offer(seed)) == {1: EXTENDED.ml_kem_key}
    assert features.accept(seed, EXTENDED.hybrid_third_message[32:]) == EXTENDED.ml_kem_secret
    answer, secret = features.answer(EXTENDED.hybrid_second_message[59:])
    assert features.accept(seed, answer) == secret != b""
    assert features.answer(EXTENDED.plain_second_message[59:]) == (features.addition({1: b""}), b"")
    assert mlkem.public_key(keys.drop_kem_seed(KEYS.ben_half, SAFE_ID)) == EXTENDED.drop_kem_key
    assert file_key(EXTENDED.hybrid_drop_id, hybrid_ending) == EXTENDED.hybrid_drop_key
    for wrong in b"", b"\xff" * mlkem.KEY_SIZE:
        with pytest.raises(Malformed):
            features.answer(features.addition({1: wrong}))
        with pytest.raises(Malformed):
            features.accept(seed, features.addition({1: wrong}))


def test_ml_kem(ml_kem):
    """In a process of its own, since this one has the system's libcrypto already."""
    environment = os.environ | ml_kem | {"PYTHONPATH": str(PROTOCOL / "python")}
    command = [sys.executable, "-B", "-c", f"import {Path(__file__).stem} as tests; tests.check_ml_kem()"]
    subprocess.run(command, cwd=Path(__file__).parent, env=environment, timeout=PATIENCE, check=True)


def test_frames():
    cipher = FrameCipher(HANDSHAKE.initiator_key)
    for frame in load("channel").frames:
        assert cipher.seal(frame.plaintext) == frame.sealed


def test_pulses():
    for vector in load("channel").pulses:
        assert pulse(HANDSHAKE.initiator_key, Frame[vector.kind.upper()], vector.number) == vector.datagram
    assert pulse(EXTENDED.plain_initiator_key, 3, EXTENDED.challenge_number) == EXTENDED.challenge
    assert pulse(EXTENDED.plain_responder_key, 4, EXTENDED.challenge_number) == EXTENDED.response


def test_agendas():
    bodies = [message[5:] for name, message in vars(load("messages")).items() if name.startswith("agenda")]
    assert bodies
    assert [bytes(Reader(body).whole(Agenda.read)) for body in bodies] == bodies


@each_side
def test_recognition(side, role, half):
    vector, ana, ben = load("partners"), keys.MachineKeys(KEYS.ana_root), keys.MachineKeys(KEYS.ben_root)
    static = x25519(ana.identity, x25519_public(ben.identity))
    assert keys.handover(static) == KEYS.handover
    assert keys.proof(static, T, role) == getattr(vector, f"{side}_proof")
    assert keys.token(KEYS.handover, T, role) == getattr(vector, f"{side}_token")
    assert keys.discovery_tag(KEYS.handover, HANDSHAKE.initiator_instance) == vector.initiator_tag
    assert partners.fresh_words(T, vector.initiator_nonce, vector.responder_nonce) == vector.words


@each_side
def test_opening(home, side, role, half):
    vector = vars(load("opening"))
    assert epoch_mark(home.safes[0].epochs[0], T, role) == vector[f"{side}_epoch_mark"]
    assert sign(keys.holder_key(half, SAFE_ID), bound("holding", T, role, SAFE_ID)) == vector[f"{side}_holding"]
    assert unseal(HANDSHAKE.carry_key, bound("half", T, role, SAFE_ID), vector[f"{side}_half"]) == half


def test_strict_keys():
    for purpose, item, key in ("opening", keys.NO_ITEM, STRICT.opening_key), ("item", KEYS.item_id, STRICT.content_key):
        parts = [keys.part(half, purpose, SAFE_ID, 0, item) for *_, half in SIDES]
        assert keys.joined(*parts, purpose, item) == key
    header = visit.part_header(Role.RESPONDER, KEYS.item_id)
    assert unseal(HANDSHAKE.carry_key, header, STRICT.responder_sealed_item_part) == STRICT.responder_item_part
    for case in STRICT.new_items:
        assert visit.new_item_id(T, Role(case.role), case.counter) == case.id
    assert not records.is_record(records.as_item_id(bytes(8) + b"REC" + bytes(5)))


def test_a_code_its_cards_and_a_backup(tmp_path):
    vector = vars(load("backup"))
    text, cards = vector["code text"].encode(), [card.encode() for card in vector["cards, 3 of 5"]]
    assert codes.recovery_code(text.replace(b"1", b"l").replace(b"0", b"o")) == vector["code"]
    assert codes.recovery_code(b"\n".join(cards[::-2])) == vector["code"]
    for wrong, complaint in (b"2" + text[1:], "mistyped"), (b" ".join(cards[:2] + cards[:1]), "3 different"):
        with pytest.raises(WrongSecret, match=complaint):
            codes.recovery_code(wrong)
    (tmp_path / "backup").write_bytes(vector["keys-only backup of ana, with no partner"])
    assert Backup(tmp_path / "backup", lambda _: text).safes == []


def test_no_name_leads_out_of_the_destination_or_over_another_file(tmp_path):
    destination = Destination(tmp_path / "out")
    destination.write(b"file", [b"first"], 0)
    (tmp_path / "outside").mkdir()
    (tmp_path / "out/link").symlink_to(tmp_path / "outside")
    names = [
        b"../up",
        b"/etc//x",
        b"a/../../b",
        b"nul\0",
        b"",
        b"file",
        b"file/below",
        b"link/in",
        b"link",
        b"x" * 4096,
    ]
    for name in names:
        destination.write(name, [name], 2**63 * 10**9)
    written = read_tree(tmp_path)
    assert all(name.startswith("out/") for name in written)
    assert sorted(written.values()) == sorted([b"first", *names])
    assert written["out/file"] == b"first"


def test_an_item_that_fails_halfway_leaves_no_file(tmp_path):
    def chunks():
        yield b"a good chunk"
        raise Malformed

    with pytest.raises(Malformed):
        Destination(tmp_path).write(b"name", chunks(), 0)
    assert not read_tree(tmp_path)
