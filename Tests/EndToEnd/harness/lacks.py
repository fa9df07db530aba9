"""Systems that lack something. Each function gives the words that start a command on such a system."""

import errno
import os
import subprocess
from pathlib import Path

LIBHEIF = next(Path("/usr/lib").glob("*/libheif.so.1")).resolve()
EXIFTOOL = "/usr/share/perl5/Image/ExifTool.pm"
REFUSER = """
import os, sys, seccomp
rules = seccomp.SyscallFilter(seccomp.ALLOW)
rules.add_rule(seccomp.ERRNO(int(sys.argv[2])), sys.argv[1])
rules.load()
os.execvp(sys.argv[3], sys.argv[3:])
"""


def answering(call, code):
    """The kernel does not make the system call, and gives this error; 0 pretends success."""
    return ["/usr/bin/python3", "-c", REFUSER, call, str(code)]


def without_landlock(code=errno.ENOSYS):
    return answering("landlock_create_ruleset", code)


def with_mounts(*commands):
    """Needs root."""
    return ["/usr/bin/unshare", "--mount", "/bin/sh", "-ec", "\n".join([*commands, 'exec "$@"']), "sh"]


def on_system(folder, fields):
    (folder / "os-release").write_text(fields)
    return with_mounts(f"/usr/bin/mount --bind {folder}/os-release /etc/os-release")


def library(path, source, *options):
    subprocess.run(["gcc", "-shared", "-fPIC", "-o", path, "-xc", "-", *options], input=source, text=True, check=True)
    return path


def without_file(*paths):
    return with_mounts(*(f"mount --bind /dev/null {path}" for path in paths))


def without_libraries(*names):
    return without_file(*(next(Path("/usr/lib").glob(f"*/{name}.so.*")).resolve() for name in names))


def without_libheif():
    return without_file(LIBHEIF)


def with_changed_libheif(folder, source):
    """The functions in `source` take the place of the real library's."""
    hidden = "/usr/local/lib/real-libheif.so"
    changed = library(folder / "changed.so", source)
    real = folder / "real-libheif.so"
    subprocess.run(["patchelf", "--set-soname", real.name, "--output", real, LIBHEIF], check=True)
    subprocess.run(["patchelf", "--add-needed", hidden, changed], check=True)
    return with_mounts(
        "mount -t tmpfs tmpfs /usr/local/lib", f"cp {real} {hidden}", f"mount --bind {changed} {LIBHEIF}"
    )


def stand_in(machine, name, script):
    """Puts a shell script before the program of that name."""
    program = machine.folder / "bin" / name
    program.parent.mkdir(exist_ok=True)
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    machine.environment["PATH"] = f"{program.parent}:{os.environ['PATH']}"
