"""Promises of docs/security.md about what a disk, a memory and a network get to see."""

import ipaddress
import re
import sys
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from harness.contents import EXPORTING, contents
from harness.couple import SAFE, meet, opened, pair, quoted, succeed, visit
from harness.documents import jpeg, photograph, resized
from harness.files import STOCK, files_below, noise, read_tree, wait_until
from harness.junk import record_files, with_checksum
from harness.keys import HomeKeys, derive
from harness.memory import find_in_memory
from harness.streams import needs_tracing
from harness.viewing import give
from reference import records
from reference.errors import Malformed
from reference.home import Home
from reference.items import CHECKSUM_SIZE, Item, StoredFile
from reference.keys import SafeKeys
from test_desktop import view, with_terminal
from test_second_browsers import ZEROCONF, output, seen_by_zeroconf
from test_similar import groups

LOOKS = 129


def rekey(anas, bens):
    anas.send("rekey")
    anas.answer("rekey")
    bens.answer("rekey")
    assert anas.expect("done", command="rekey")["ok"]


def unlocked(machine):
    return Home.unlock(machine.home, machine.passphrase.encode)


def test_a_home_and_its_passphrase_hold_nothing_of_the_other_half(couple):
    for own, partners in (couple, couple[::-1]):
        keys, partners_keys = HomeKeys(own), HomeKeys(partners)
        home = unlocked(own)
        readable = [*read_tree(own.folder).values(), bytes(home.state), keys.half]
        assert any(keys.safe in content for content in readable), "the search does see into the sealed state"
        key = keys.safe_key(partners_keys)
        for secret in (partners_keys.half, key, derive(key, keys.safe, "list")):
            assert not any(secret[:16] in content for content in readable)


def test_the_same_two_homes_never_draw_the_same_half(world, prepared_partners):
    halves = set()
    for attempt in range(2):
        couple = [world.copy(machine, f"{machine.label}-{attempt}") for machine in prepared_partners]
        with visit(*couple, f"create {SAFE}"):
            pass
        halves |= {HomeKeys(machine).half for machine in couple}
    assert len(halves) == 4


def test_a_kept_key_opens_nothing_that_was_added_after_a_rekey(world, couple):
    ana, ben = couple
    kept = HomeKeys(ben).safe_key(HomeKeys(ana))
    with visit(ana, ben) as (anas, bens):
        give(anas, world.folder / "before", {"before.txt": b"under the old halves"})
        rekey(anas, bens)
        give(anas, world.folder / "after", {"after.txt": b"under the new halves"})
        ids = {name: item["id"] for name, item in anas.items().items()}
    # Whichever epoch an item names, the kept key is tried on it.
    keys = SafeKeys(unlocked(ben).safes[0], [kept, kept], [])

    def opening(name):
        return Item.open(bytes.fromhex(ids[name]), StoredFile(ben.item_files()[ids[name]]), keys)

    before = opening("before.txt")
    assert b"".join(before.content(keys.standard_content_key(0, before.id))) == b"under the old halves"
    with pytest.raises(Malformed):
        opening("after.txt")


@pytest.mark.parametrize("way", ["destroy", "rekey"])
def test_a_half_that_is_given_up_is_overwritten(couple, way):
    ana, ben = couple
    with ana.halves()[0].open("rb") as half:
        if way == "destroy":
            ana.run("destroy", SAFE, "--yes")
        else:
            with visit(ana, ben) as runs:
                rekey(*runs)
        assert set(half.read()) == {0}


def test_a_copy_of_a_home_removes_nothing_from_a_safe_that_always_takes_words(world, partners):
    ana, ben = partners
    with visit(ana, ben, f"create {SAFE} --always-words", words="opening") as (anas, _):
        give(anas, world.folder / "stock", STOCK)
    thief = world.copy(ana, "thief")
    thief.run("remove", SAFE, *thief.item_files(), "--yes")
    thiefs, bens = meet(thief, "sync", ben)
    bens.expect("notice", code="needs-words")
    for run in (thiefs, bens):
        run.finish()
    with visit(ana, ben, EXPORTING, words="opening") as (_, bens):
        assert contents(world, bens) == STOCK


@needs_tracing
def test_a_read_that_cannot_be_flushed_to_the_log_is_not_given(world, partners):
    ana, ben = partners
    with visit(ana, ben, f"create {SAFE} --strict") as (anas, _):
        give(anas, world.folder / "stock", STOCK)
    with visit(ana, ben, EXPORTING) as (_, bens):
        assert contents(world, bens, "letter.txt")

    (log,) = ana.home.glob("*/safes/*/log")
    trace, flushes = world.folder / "trace", "fsync,fdatasync"
    failing = [f"--trace-path={log}", f"--trace={flushes}", f"--inject={flushes}:error=EIO"]
    ana.start_under(["strace", "--follow-forks", *failing, "--output", trace])
    with visit(ana, ben, EXPORTING) as (anas, bens):
        bens.do(f"export colosseum.jpg {quoted(world.folder / 'out')}", ok=False)
        assert not anas.seen("notice", code="read")
    assert "INJECTED" in trace.read_text()
    assert not files_below(world.folder / "out")


@pytest.mark.unsanitized("a confined decoder")
def test_forged_looks_can_hide_a_duplicate_but_not_make_one_up(world, couple):
    dune, garden = photograph("Dune"), photograph("Garden")
    small = resized(dune, 240)
    pictures = {"dune.jpg": dune, "small.jpg": small, "garden.jpg": garden.resize(small.size)}
    with visit(*couple) as (anas, _):
        give(anas, world.folder / "given", {name: jpeg(picture) for name, picture in pictures.items()})
        assert groups(anas) == [[("dune.jpg", "best"), ("small.jpg", "near")]]
        ids = [bytes.fromhex(anas.items()[name]["id"]) for name in ("small.jpg", "garden.jpg")]

    key = HomeKeys(couple[0]).safe_key(HomeKeys(couple[1]))

    def looks(machine, item):
        """The record's file, header, cipher and plaintext."""
        place = records.place(item, LOOKS).hex()
        (path,) = [path for name, path in record_files(machine).items() if name.startswith(place)]
        stored = path.read_bytes()
        header, body = stored[: records.HEADER_SIZE], stored[records.HEADER_SIZE : -CHECKSUM_SIZE]
        cipher = AESGCM(derive(derive(key, item, "item"), header[-16:], "record"))
        return path, header, cipher, cipher.decrypt(bytes(12), body, header)

    # The records now say that the garden is the dune's small copy, and that the real copy is not.
    for machine in couple:
        both = [looks(machine, item) for item in ids]
        for (path, header, cipher, _), (*_, others) in zip(both, both[::-1], strict=True):
            path.chmod(0o600)
            path.write_bytes(with_checksum(header + cipher.encrypt(bytes(12), others, header)))
    with visit(*couple) as (anas, _):
        anas.do("verify")
        assert groups(anas) == []


def test_the_disk_shows_neither_an_exact_size_nor_an_exact_length_of_name(world, partners):
    ana, ben = partners
    alike = [{"a": 1, "b" * 60: 256}, {"c": 98_305, "d" * 60: 100_352}]
    with visit(ana, ben, f"create {SAFE}") as (anas, _):
        give(anas, world.folder / "given", {name: noise(size) for sizes in alike for name, size in sizes.items()})
        items = anas.items()
    for machine in partners:
        for sizes in alike:
            assert len({machine.item_files()[items[name]["id"]].stat().st_size for name in sizes}) == 1


def test_a_generated_passphrase_has_eight_words_and_is_new_each_time(world):
    offers = []
    for label in ("ana", "twin"):
        terminal = world.machine(label).terminal("init", "--name", "ana")
        terminal.reply(r"Choose a passphrase[^\n]*:", "")
        offers.append(terminal.expect(r"(?s)not shown again\.(.*)Type it")[1].split())
    assert [len(words) for words in offers] == [8, 8]
    assert sum(one == other for one, other in zip(*offers, strict=True)) < 5


@needs_tracing
@pytest.mark.unsanitized("reading all memory")
def test_a_watching_sync_holds_no_key_to_a_half(world, couple):
    ana, ben = couple
    keys = HomeKeys(ana)
    listen, connect = world.routes()
    watcher = ana.start("sync", "--watch", *listen)
    watcher.expect("waiting")
    ben.run("remove", SAFE, min(ben.item_files()), "--yes")
    ben.run("sync", *connect)
    wait_until(lambda: len(ana.item_files()) < len(STOCK))
    secrets = {
        "identity key": derive(keys.root, b"", "identity-key"),
        "share key": keys.share,
        "half": keys.half,
        "root secret": keys.root,
        "wrapping key": keys.wrapping,
        "passphrase": keys.passphrase,
    }
    assert set(find_in_memory(watcher, secrets)) == {"identity key"}


@needs_tracing
@pytest.mark.unsanitized("reading all memory")
def test_the_key_of_an_open_safe_lies_only_in_locked_memory(couple):
    key = HomeKeys(couple[0]).safe_key(HomeKeys(couple[1]))
    anas, _ = opened(*couple)
    anas.do("verify")
    with open(f"/proc/{anas.process.pid}/smaps") as file:
        flags = dict(re.findall(r"(?ms)^([0-9a-f]+-[0-9a-f]+) .*?^VmFlags:([^\n]*)", file.read()))
    for mapping in find_in_memory(anas, {"safe key": key})["safe key"]:
        assert "lo" in flags[mapping.split()[0]].split(), mapping


def test_a_whole_visit_addresses_nobody_but_the_partner_and_mdns(bare_hosts, prepared_strangers):
    ana, ben = (bare_hosts.copy(machine, host=host) for machine, host in zip(prepared_strangers, "ab", strict=True))
    trace, calls = bare_hosts.folder / "trace", "connect,sendto,sendmsg,sendmmsg"
    ana.start_under(["strace", "-f", "--seccomp-bpf", f"--trace={calls}", "--output-append-mode", "--output", trace])
    pair(ana, ben)
    with visit(ana, ben, f"create {SAFE} --allow export") as (anas, _):
        give(anas, bare_hosts.folder / "stock", STOCK)
        assert contents(bare_hosts, anas) == STOCK
    succeed(meet(ana, "sync", ben))
    ana.run("backup", bare_hosts.folder / "backup")

    # The hosts have no route to the outside, but the trace has failed calls too.
    named = re.findall(r'port=htons\((\d+)\),[^}]*?(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"', trace.read_text())
    assert len(named) == trace.read_text().count("sa_family=AF_INET"), "every address was understood"
    targets = {(ipaddress.ip_address(address.removeprefix("::ffff:")), int(port)) for port, address in named}
    mdns = {(ipaddress.ip_address(group), 5353) for group in ("224.0.0.251", "ff02::fb")}
    assert targets & mdns, "the trace does hold the search"
    assert targets - mdns, "and the partner"
    for address, port in targets - mdns:
        assert str(address) == "10.77.0.2" or (address.version == 6 and address.is_link_local), (address, port)
        assert port != 53


def test_two_searches_of_one_machine_advertise_nothing_in_common(bare_hosts, prepared_couple):
    ana = bare_hosts.copy(prepared_couple[0], host="a")
    services = seen_by_zeroconf(output(bare_hosts, "b", sys.executable, "-c", ZEROCONF))
    marks = []
    for _ in range(2):
        run = ana.start("open")
        port = run.expect("waiting")["port"]
        instance, target, _, _, text = next(service for service in services if service[3] == port)
        marks.append({instance, target, *re.findall(".{16}", text.pop("t0"))})
        assert text == {"v": "1", "i": "meet"}
        run.process.terminate()
        run.wait()
    assert not marks[0] & marks[1]


@needs_tracing
@pytest.mark.unsanitized("reading all memory")
def test_the_engine_holds_the_keys_and_the_window_none(program, couple):
    if not program.with_name("pairsafe-desktop").exists():
        pytest.skip("no pairsafe-desktop lies beside the program")
    anas, bens = map(HomeKeys, couple)
    key = anas.safe_key(bens)
    secrets = {"safe key": key, "own half": anas.half, "partner's half": bens.half, "root secret": anas.root}
    secrets |= {item: derive(key, bytes.fromhex(item), "item") for item in couple[0].item_files()}
    window, _ = with_terminal(*couple)
    view(window, "letter.txt")
    window.find("Meet me by the old lighthouse")
    engine = SimpleNamespace(process=SimpleNamespace(pid=window.engine()))
    assert "safe key" in find_in_memory(engine, secrets)
    assert find_in_memory(window, secrets) == {}
