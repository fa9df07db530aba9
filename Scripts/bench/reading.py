"""Getting a large file out again: export against age, and the mount against gocryptfs."""

from pathlib import Path

import report
from gocryptfs import new_vault
from safe import new_couple, quoted
from samples import GIB, chill, size_text, warm
from workbench import Bench


def export(bench: Bench) -> None:
    """Both read from the page cache, and both end with a flush."""
    host = bench.hosts[0]
    with bench.sample(1, GIB) as sample, bench.scratch() as vault, new_couple(bench) as couple, couple.create() as safe:
        safe.time_add(sample)
        (vault / "key").write_text(host.run("sh", "-c", "age-keygen 2>/dev/null"))
        host.run("age", "--encrypt", "--identity", vault / "key", "--output", vault / "sealed", sample.file())

        def pairsafe() -> float:
            with bench.scratch() as out:
                warm(couple.first_home)
                return safe.time_export(sample, out)

        def age() -> float:
            with bench.scratch() as out:
                warm(vault)
                seconds = host.time("age", "-d", "-i", vault / "key", "-o", out / "file", vault / "sealed", flush=True)
                host.run("cmp", sample.file(), out / "file")
                return seconds

        times = bench.interleave({"pairsafe": pairsafe, "age -d": age})
    report.row(f"export {size_text(sample.file_size)}", times.pop("pairsafe"), times)


def mount(bench: Bench) -> None:
    """Cold: each read has a new mount, and the ciphertext is not in the page cache."""
    host = bench.hosts[0]
    with (
        bench.sample(1, GIB) as sample,
        bench.scratch() as ours,
        new_vault(bench) as vault,
        new_couple(bench) as couple,
        couple.create(allow="mount") as safe,
    ):

        def time_read(file: Path, ciphertext: Path) -> float:
            chill(ciphertext)
            seconds = host.time("dd", f"if={file}", "of=/dev/null", "bs=1M", "status=none", flush=False)
            host.run("cmp", sample.file(), file)
            return seconds

        def pairsafe() -> float:
            safe.first.do(f"mount {quoted(ours)}")
            seconds = time_read(ours / sample.file().relative_to(sample.folder.parent), couple.first_home)
            safe.first.do("unmount")
            return seconds

        def gocryptfs() -> float:
            with vault.mounted() as theirs:
                return time_read(theirs / "file", vault.ciphertext)

        safe.time_add(sample)
        with vault.mounted() as theirs:
            host.run("dd", f"if={sample.file()}", f"of={theirs}/file", "bs=1M", "status=none")
        times = bench.interleave({"pairsafe": pairsafe, "gocryptfs": gocryptfs})
    work_done = f"read {size_text(sample.file_size)} through the mount, cold"
    report.row(work_done, times.pop("pairsafe"), times)
