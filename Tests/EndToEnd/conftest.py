"""Fixtures. Homes are prepared once, with key files that are quick to unlock, and copied for each test."""

import shutil
from pathlib import Path

import pytest
from harness.couple import SAFE, pair, quoted, visit
from harness.files import STOCK, write_tree
from harness.hosts import Lan, hosts_are_possible
from harness.keys import set_cost
from harness.machine import World
from harness.ml_kem import ml_kem_environment
from harness.sanitizer import is_sanitized


def pytest_addoption(parser):
    parser.addoption("--program", type=Path, required=True, help="the pairsafe binary to test")
    parser.addoption(
        "--released",
        type=lambda path: Path(path).resolve(),
        action="append",
        default=[],
        help="a released binary to test it against; may be repeated. Without one, test_released*.py are left out",
    )
    parser.addoption("--kills", type=int, default=18, help="how many times to kill -9 a side at a random moment")
    parser.addoption("--files", type=int, default=20_000, help="how many files the test of many files adds")


def pytest_ignore_collect(collection_path, config):
    if collection_path.name.startswith("test_released") and not config.getoption("--released"):
        return True
    return None


def pytest_generate_tests(metafunc):
    if "released" in metafunc.fixturenames:
        programs = metafunc.config.getoption("--released")
        metafunc.parametrize("released", programs, ids=lambda path: path.parent.name[:7], scope="session")


def pytest_runtest_setup(item):
    if (mark := item.get_closest_marker("unsanitized")) and is_sanitized(item.config.getoption("--program")):
        pytest.skip(f"AddressSanitizer does not go with {mark.args[0]}")


@pytest.fixture(scope="session")
def program(request):
    return request.config.getoption("--program").resolve()


@pytest.fixture(scope="session")
def ml_kem():
    """Add this to a machine's environment."""
    if (environment := ml_kem_environment()) is None:
        pytest.skip("no libcrypto with ML-KEM is at hand; see Scripts/ml-kem.sh")
    return environment


@pytest.fixture(scope="session")
def without_ml_kem():
    if ml_kem_environment() == {}:
        pytest.skip("this system's own libcrypto has ML-KEM")


def make_strangers(program, folder):
    with World(program, folder) as world:
        machines = world.person("ana"), world.person("ben")
        for machine in machines:
            set_cost(machine, kibibytes=8, passes=1)
        return machines


def make_partners(program, folder, strangers):
    with World(program, folder) as world:
        ana, ben = map(world.copy, strangers)
        pair(ana, ben)
        return ana, ben


def make_couple(program, folder, partners, options=""):
    with World(program, folder) as world:
        ana, ben = map(world.copy, partners)
        stock = write_tree(world.folder / "stock", STOCK)
        with visit(ana, ben, f"create {SAFE} {options}") as (anas, _):
            anas.do(f"add {quoted(stock)}/*")
        return ana, ben


@pytest.fixture(scope="session")
def prepared_strangers(program, tmp_path_factory):
    return make_strangers(program, tmp_path_factory.mktemp("strangers"))


@pytest.fixture(scope="session")
def prepared_partners(program, tmp_path_factory, prepared_strangers):
    return make_partners(program, tmp_path_factory.mktemp("partners"), prepared_strangers)


@pytest.fixture(scope="session")
def prepared_couple(program, tmp_path_factory, prepared_partners):
    return make_couple(program, tmp_path_factory.mktemp("couple"), prepared_partners)


@pytest.fixture(scope="session")
def released_partners(released, tmp_path_factory):
    strangers = make_strangers(released, tmp_path_factory.mktemp("strangers"))
    return make_partners(released, tmp_path_factory.mktemp("partners"), strangers)


@pytest.fixture(scope="session")
def released_couples(released, tmp_path_factory, released_partners):
    """By the kind of their safe."""
    return {
        kind: make_couple(released, tmp_path_factory.mktemp(kind), released_partners, options)
        for kind, options in [("standard", ""), ("strict", "--strict")]
    }


@pytest.fixture(scope="session")
def shared_lan(tmp_path_factory):
    """Three hosts, of which c runs an Avahi daemon; None where test hosts cannot be made."""
    if not hosts_are_possible():
        yield None
        return
    with Lan(tmp_path_factory.mktemp("lan"), daemons="c") as lan:
        yield lan


@pytest.fixture
def lan():
    """None means loopback. A file overrides this to put its machines on test hosts."""
    return None


@pytest.fixture
def world(program, tmp_path, lan):
    with World(program, tmp_path, lan) as world:
        yield world
    # pytest would keep the folders of its last three runs, gigabytes included.
    shutil.rmtree(tmp_path)


@pytest.fixture
def bare_hosts(program, tmp_path, tmp_path_factory):
    """A world on test hosts of its own, none with a daemon."""
    if not hosts_are_possible():
        pytest.skip("test hosts need root and network namespaces")
    with Lan(tmp_path_factory.mktemp("lan"), daemons="") as lan, World(program, tmp_path, lan) as world:
        yield world


def copies(world, machines):
    return [world.copy(machine, host=host) for machine, host in zip(machines, "ab", strict=True)]


@pytest.fixture
def strangers(world, prepared_strangers):
    """Ana and Ben, set up but not paired."""
    return copies(world, prepared_strangers)


@pytest.fixture
def partners(world, prepared_partners):
    """Ana and Ben, paired, with no safe."""
    return copies(world, prepared_partners)


@pytest.fixture
def couple(world, prepared_couple):
    """Ana and Ben, with one safe that holds STOCK."""
    return copies(world, prepared_couple)


@pytest.fixture
def kind():
    """Of the safe that the released program made. A test overrides this with a parameter."""
    return "standard"


@pytest.fixture
def old_couple(world, released_couples, kind):
    """A couple whose homes the released program made, and who both still run it."""
    return copies(world, released_couples[kind])


@pytest.fixture(params=["ana-upgraded", "ben-upgraded"])
def mixed_couple(request, program, old_couple):
    """The same after one has upgraded. A test runs once for each, so that each program plays each part."""
    ana, ben = old_couple
    (ana if request.param == "ana-upgraded" else ben).program = program
    return ana, ben


@pytest.fixture
def new_and_old(program, mixed_couple):
    """The mixed couple, with the one who has upgraded first."""
    return sorted(mixed_couple, key=lambda machine: machine.program != program)
