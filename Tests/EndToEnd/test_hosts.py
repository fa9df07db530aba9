"""Hosts that know nothing of each other, and find each other by mDNS."""

import shutil
import time

import pytest
from harness.couple import SAFE, export, opened, pair, quoted, visit
from harness.files import MIB, PHOTOGRAPHS, digest, digests, files_below, sample, search, write_large
from harness.hosts import Lan, hosts_are_possible
from harness.run import SILENCE_LIMIT, Status

pytestmark = pytest.mark.skipif(not hosts_are_possible(), reason="test hosts need root and network namespaces")


@pytest.fixture
def lan(request, tmp_path_factory):
    """A network of the test's own. The parameter names the hosts that run an Avahi daemon."""
    with Lan(tmp_path_factory.mktemp("lan"), daemons=getattr(request, "param", "")) as lan:
        yield lan


@pytest.mark.parametrize("lan", ["ab", "a", ""], ids=["two daemons", "one daemon", "no daemon"], indirect=True)
def test_two_hosts_pair_create_and_lock_when_the_link_is_cut(lan, strangers):
    pair(*strangers)
    runs = opened(*strangers, f"create {SAFE}")
    lan.cut("b")
    cut = time.monotonic()
    for run in runs:
        assert run.expect("locked", reason="partner-silent").time - cut <= SILENCE_LIMIT
        assert run.wait() == Status.CUT_OFF


def test_neither_opens_alone(lan, couple):
    lan.cut("b")
    for run in [machine.start("open", SAFE, "--timeout", 3) for machine in couple]:
        run.send("ls")
        assert "--connect" in run.failure(Status.NOT_FOUND)
        assert not run.seen("opened") + run.seen("item")


def test_a_copy_of_ones_own_machine_is_no_partner(world, couple):
    ana, _ = couple
    twin = world.copy(ana, "twin", host="c")
    for run in [machine.start("open", SAFE, "--timeout", 3) for machine in (ana, twin)]:
        assert run.wait() in (Status.NOT_FOUND, Status.REFUSED)
        assert not run.seen("opened")


@pytest.mark.unsanitized("a bound on memory")
def test_photographs_and_a_gibibyte_come_back_bit_for_bit_and_leave_no_trace(world, strangers):
    ana, ben = strangers
    film = write_large(world.folder / "wedding-film.bin", 1024)
    expected = {f"mate/{name}": value for name, value in digests(PHOTOGRAPHS).items()} | {film.name: digest(film)}
    assert len(expected) > 20
    with film.open("rb") as file:
        needles = [SAFE.encode(), film.stem.encode(), sample(file.read(1000))]

    pair(ana, ben)
    with visit(ana, ben, f"create {SAFE}") as runs:
        for run in runs:
            run.reset_peak_memory()
        runs[0].do(f"add {PHOTOGRAPHS} {quoted(film)}")
        runs[0].do("sync")
        for run in runs:
            assert run.peak_memory() < 128 * MIB
            assert run.seen("progress")
    film.unlink()

    with visit(ben, ana) as (bens, anas):
        bens.reset_peak_memory()
        export(bens, anas, "*", world.folder / "out")
        assert bens.peak_memory() < 128 * MIB
    assert digests(world.folder / "out") == expected
    shutil.rmtree(world.folder / "out")

    for photograph in files_below(PHOTOGRAPHS).values():
        needles += [photograph.name.encode(), sample(photograph.read_bytes())]
    for machine in (ana, ben):
        assert not search(machine.folder, needles)
