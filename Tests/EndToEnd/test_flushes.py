"""How the real program asks the kernel to make items durable."""

import pytest
from harness.couple import quoted, visit
from harness.files import write_tree
from harness.memory import needs_tracing

FILES = 40


@needs_tracing
@pytest.mark.unsanitized("strace")
def test_a_kernel_whose_syncfs_hides_lost_writes_flushes_each_file(world, couple):
    ana, ben = couple
    files = write_tree(world.folder / "new", {f"{number}.txt": b"%d" % number for number in range(FILES)})
    trace = world.folder / "trace"
    flushes = "--trace=syncfs,fsync,fdatasync"
    ana.start_under(["setarch", "--uname-2.6", "strace", "-f", "--decode-fds=path", flushes, "--output", trace])
    with visit(ana, ben) as (anas, _):
        anas.do(f"add {quoted(files)}")
    assert "syncfs" not in [line.split()[1].split("(")[0] for line in trace.read_text().splitlines()]
    assert trace.read_text().count("/incoming/") >= FILES
