"""The Debian package, and the plain install that it is made from."""

import gzip
import os
import re
import subprocess
from pathlib import Path

import pytest

pytestmark = pytest.mark.unsanitized("packaging")
CHECKOUT = Path(__file__).resolve().parents[2]


def output(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


@pytest.fixture(scope="module")
def package(program, tmp_path_factory):
    # Root gives up its power over other people's files, and the strict umask must not reach the package.
    launcher = ["setpriv", "--bounding-set", "-chown,-fowner"] if os.geteuid() == 0 else []
    folder = tmp_path_factory.mktemp("package") / "new folder"
    return output(*launcher, CHECKOUT / "Scripts/package.sh", program, folder, umask=0o077).strip()


def field(package, name):
    return output("dpkg-deb", "--field", package, name).strip()


def related(package, *fields):
    return {entry.split()[0] for name in fields for entry in re.split("[,|]", field(package, name))}


def test_the_package_holds_the_program_its_manual_and_completions(program, package, tmp_path):
    output("dpkg-deb", "--extract", package, tmp_path)
    share = tmp_path / "usr/share"
    assert (tmp_path / "usr/bin/pairsafe").read_bytes() == program.read_bytes()
    assert gzip.decompress((share / "man/man1/pairsafe.1.gz").read_bytes()).decode() == output(program, "manual")
    for shell, path in [
        ("bash", "bash-completion/completions/pairsafe"),
        ("zsh", "zsh/vendor-completions/_pairsafe"),
        ("fish", "fish/vendor_completions.d/pairsafe.fish"),
    ]:
        assert (share / path).read_text() == output(program, "completions", shell)
    assert re.search(r"(?s)MIT License.*Swift runtime.*Apache", (share / "doc/pairsafe/copyright").read_text())
    assert {"README.md", "CHANGELOG.md", "docs/security.md", "Protocol/README.md"} <= files(share / "doc/pairsafe")
    rights = {tuple(line.split()[:2]) for line in output("dpkg-deb", "--contents", package).splitlines()}
    assert rights == {(mode, "root/root") for mode in ["drwxr-xr-x", "-rwxr-xr-x", "-rw-r--r--", "lrwxrwxrwx"]}


def test_the_package_is_named_after_the_program_and_depends_on_what_it_links(program, package):
    assert f"{field(package, 'Package')} {field(package, 'Version')}\n" == output(program, "--version")
    assert field(package, "Architecture") == output("dpkg", "--print-architecture").strip()
    assert re.search(r"libc6 \(>= .*libsodium23 \(>= ", field(package, "Depends"))
    assert "libavahi-core7" in related(package, "Depends")
    assert not related(package, "Depends") & related(package, "Recommends")


def test_the_package_depends_on_no_name_that_a_later_release_lacks(package, tmp_path):
    depends = related(package, "Depends")
    assert "libssl3t64" in depends
    assert all(f"{name}t64" in depends for name in depends & {"libchafa0", "libglib2.0-0", "libssl3"})
    assert not [name for name in depends if "utf8proc" in name or "jpeg" in name]
    output("dpkg-deb", "--extract", package, tmp_path)
    notices = (tmp_path / "usr/share/doc/pairsafe/copyright").read_text()
    assert re.search(r"(?s)libutf8proc.a, linked in.*Unicode.*libjpeg.a, linked in.*Independent JPEG", notices)


def test_the_package_names_everything_that_the_sources_load_or_start(package):
    sources = "".join(path.read_text() for path in CHECKOUT.glob("Sources/**/*") if path.suffix in (".c", ".swift"))
    named = related(package, "Depends", "Recommends")
    started = set(re.findall(r'debian: "([a-z0-9.+-]+)"', sources))
    assert "mpv" in started
    assert started <= named
    loaded = set(re.findall(r'"(lib[\w-]+\.so\.\d+)"', sources))
    assert "libheif.so.1" in loaded
    for library in loaded:
        assert output("dpkg-query", "--search", f"*/{library}").split(":")[0] in named


def test_uninstalling_takes_away_all_that_was_installed_and_nothing_else(program, tmp_path):
    prefix = tmp_path / "my prefix"
    (prefix / "bin").mkdir(parents=True)
    (prefix / "bin/neighbour").touch()
    output(CHECKOUT / "Scripts/install.sh", "add", program, "my prefix", cwd=tmp_path)
    assert {"bin/pairsafe", "share/man/man1/pairsafe.1", "share/zsh/site-functions/_pairsafe"} <= files(prefix)
    output(CHECKOUT / "Scripts/install.sh", "remove", prefix)
    assert files(prefix) == {"bin/neighbour"}


def test_a_program_that_does_not_run_is_not_installed(tmp_path):
    assert subprocess.run([CHECKOUT / "Scripts/install.sh", "add", "/bin/false", tmp_path]).returncode == 1
    assert files(tmp_path) == set()
