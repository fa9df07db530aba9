"""The archive that runs from any folder."""

import os
import platform
import re
import subprocess
from pathlib import Path

import pytest
from harness import lacks
from harness.couple import visit
from harness.doctor import ON_LOOPBACK, doctor, said
from harness.faults import needs_root
from harness.files import STOCK

pytestmark = [
    pytest.mark.unsanitized("packaging"),
    pytest.mark.skipif(
        (platform.machine(), platform.libc_ver()[1]) != ("x86_64", "2.36"), reason="it is built on Debian 12, x86-64"
    ),
]
SCRIPT = Path(__file__).resolve().parents[2] / "Scripts/portable.sh"
SYSTEM = Path("/usr/lib/x86_64-linux-gnu")


@pytest.fixture(scope="module")
def unpacked(program, tmp_path_factory):
    folder = tmp_path_factory.mktemp("portable") / "any: folder"
    archive = subprocess.check_output([SCRIPT, program, folder], text=True).strip()
    subprocess.run(["tar", "--extract", "--file", archive, "--directory", folder, "--strip-components=1"], check=True)
    return folder


def libcrypto(unpacked, launcher=()):
    libraries = subprocess.check_output(
        [*launcher, "/lib64/ld-linux-x86-64.so.2", "--list", unpacked / "bin/pairsafe"], text=True
    )
    assert "not found" not in libraries
    return Path(re.search(r"libcrypto\.so\.3 => (.*) \(", libraries)[1]).resolve()


def test_it_prefers_the_systems_libcrypto_and_has_a_notice_for_each_library(unpacked):
    assert libcrypto(unpacked) == SYSTEM / "libcrypto.so.3"
    notices = (unpacked / "share/doc/pairsafe/copyright").read_text()
    assert set(re.findall(r"== (\S+), copied", notices)) == set(os.listdir(unpacked / "lib/pairsafe"))
    assert (unpacked / "share/doc/pairsafe/common-licenses/LGPL-2.1").is_file()


@needs_root
def test_it_runs_and_confines_with_none_of_the_systems_libraries(world, couple, unpacked):
    ana, _ = couple
    # The tools that hide the others still need these.
    names = [name for name in os.listdir(unpacked / "lib/pairsafe") if not name.startswith("libpcre2")]
    whiteouts = [f"mknod {world.folder}/upper/{name} c 0 0" for name in [*names, "libavahi-client.so.3"]]
    bare = lacks.with_mounts(
        f"mkdir -p {world.folder}/upper",
        f"mount -t tmpfs tmpfs {world.folder}/upper",
        *whiteouts,
        f"mount -t overlay -o lowerdir={world.folder}/upper:{SYSTEM} overlay {SYSTEM}",
    )
    assert libcrypto(unpacked, bare) == unpacked / "lib/pairsafe/libcrypto.so.3"
    ana.program = ana.user_folder / "pairsafe"
    ana.program.symlink_to(unpacked / "bin/pairsafe")
    ana.start_under(bare)
    with visit(*couple) as (anas, _):
        assert set(anas.items()) == set(STOCK)
    run = doctor(ana, *ON_LOOPBACK)
    assert said(run, "confinement", "ok")
    assert not run.seen("check", verdict="problem")
