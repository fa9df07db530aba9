"""What the system lacks is named as the cause, with the remedy, and no good file takes the blame."""

import copy
import errno
import re
import subprocess

import pytest
from harness import lacks
from harness.couple import SAFE, quoted, visit
from harness.doctor import ON_LOOPBACK, doctor, said
from harness.faults import needs_root
from harness.pictures import RED, UPRIGHT, encoded, heic, heic_from_ios_18, pdf, quarters
from harness.run import select
from harness.viewing import refusal, viewing

pytestmark = pytest.mark.unsanitized("a confined decoder")
JPEG = encoded(quarters(), "JPEG")
BLAME = "damaged|malformed|cut short"
NO_DECODER = "int heif_have_decoder_for_format(int format) { return 0; }"
# Like a real one, it stumbles over a tone map or over junk.
OLD_LIBHEIF = """
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #include <string.h>
    typedef struct { int code, subcode; const char *message; } Error;
    unsigned heif_get_version_number(void) { return 0x01110600; }
    Error heif_context_read_from_memory_without_copy(void *context, void *file, size_t size, void *options) {
        if (memmem(file, size, "tmap", 4) || memmem(file, size, "junk", 4)) return (Error){2, 0, "references"};
        __typeof__(heif_context_read_from_memory_without_copy) *real = dlsym(RTLD_NEXT, __func__);
        return real(context, file, size, options);
    }
"""
NO_LIBX264 = """
    case "$*" in
    *-encoders*) echo ' V....D libopenh264  OpenH264' ;;
    *libx264*) echo "Unrecognized option 'preset'." >&2; exit 1 ;;
    *) exec /usr/bin/ffmpeg "$@" ;;
    esac
"""
CAMERA = """
    #include <linux/videodev2.h>
    #include <sys/syscall.h>
    #include <unistd.h>
    int ioctl(int device, unsigned long request, struct v4l2_capability *answer) {
        if ((unsigned)request != VIDIOC_QUERYCAP) return syscall(SYS_ioctl, device, request, answer);
        answer->capabilities = V4L2_CAP_DEVICE_CAPS | V4L2_CAP_VIDEO_CAPTURE;
        answer->device_caps = ABILITIES;
        return 0;
    }
"""


def test_a_photo_from_ios_18_is_shown_or_libheif_is_called_too_old(couple, tmp_path):
    version = subprocess.check_output(["dpkg-query", "--show", "--showformat", "${Version}", "libheif1"], text=True)
    anas, _ = viewing(couple, {"new": heic_from_ios_18(JPEG, tmp_path)})
    if int(version.split(".")[1]) >= 18:
        anas.enter("view new")
        anas.status("HEIC 384x256")
        assert "iOS 18" in said(doctor(couple[1], *ON_LOOPBACK), "heic", "ok")
    else:
        assert re.search("libheif is too old.*1.18.*backports", refusal(anas, "new"))
        assert "too old" in said(doctor(couple[1], *ON_LOOPBACK), "heic", "warning")


@needs_root
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (None, "needs libheif,.*install libheif1"),
        (NO_DECODER, "decoder for HEIC.*install libheif-plugin-libde265"),
        (OLD_LIBHEIF, "libheif is too old"),
    ],
    ids=["missing", "no decoder", "too old"],
)
def test_what_libheif_lacks_is_named(couple, tmp_path, change, cause):
    launcher = lacks.with_changed_libheif(tmp_path, change) if change else lacks.without_libheif()
    photo = heic_from_ios_18(JPEG, tmp_path) if change == OLD_LIBHEIF else heic(JPEG, tmp_path)
    anas, _ = viewing(couple, {"photo": photo}, launcher=launcher)
    message = refusal(anas, "photo")
    assert re.search(cause, message)
    assert not re.search(BLAME, message)
    # A later libheif's plugins refuse a library that claims to be old, so then doctor rightly finds no decoder.
    if change != OLD_LIBHEIF:
        couple[1].start_under(launcher)
        assert re.search(cause, said(doctor(couple[1], *ON_LOOPBACK), "heic", "warning"))


@needs_root
def test_an_old_libheif_is_not_blamed_for_a_file_without_a_tone_map(couple, tmp_path):
    launcher = lacks.with_changed_libheif(tmp_path, OLD_LIBHEIF)
    anas, _ = viewing(couple, {"photo": heic(JPEG, tmp_path) + b"junk"}, launcher=launcher)
    assert "malformed" in refusal(anas, "photo")


@needs_root
def test_a_date_that_an_old_libheif_cannot_read_is_found_after_an_upgrade(couple, tmp_path):
    ana, ben = couple
    exif = quarters().getexif()
    exif[0x8769] = {0x9003: "2024:06:01 14:05:59"}
    photo = tmp_path / "photo.heic"
    # Only the stand-in takes this for a tone map, so that the upgrade can be to any real libheif.
    photo.write_bytes(
        heic(encoded(quarters(), "JPEG", exif=exif), tmp_path).replace(b"pict" + bytes(4), b"picttmap", 1)
    )
    before = copy.copy(ana)
    before.start_under(lacks.with_changed_libheif(tmp_path, OLD_LIBHEIF) + lacks.without_file(lacks.EXIFTOOL))
    with visit(before, ben) as (anas, _):
        anas.do(f"add {quoted(photo)}")
        events = anas.do("ls --taken 2024")
        assert not select(events, "item")
        assert "too old" in select(events, "notice", code="dates-unread")[0]["message"]
    with visit(ana, ben) as (anas, _):
        assert list(anas.items("--taken 2024")) == ["photo.heic"]


@needs_root
@pytest.mark.parametrize(
    ("fields", "remedy"),
    [
        ('ID=linuxmint\nID_LIKE="ubuntu debian"\n', "sudo apt install poppler-utils"),
        ("ID=fedora\n", "sudo dnf install poppler-utils"),
        ("ID=manjaro\nID_LIKE=arch\n", "sudo pacman -S poppler"),
        ("ID=gentoo\n", "which Debian calls poppler-utils"),
    ],
)
def test_the_remedy_is_that_of_this_system(world, tmp_path, fields, remedy):
    ana = world.machine("ana")
    ana.start_under(lacks.on_system(tmp_path, fields))
    ana.environment["PATH"] = str(ana.user_folder)
    assert remedy in said(doctor(ana, *ON_LOOPBACK), "programs", "warning")


def test_an_ffmpeg_without_libx264_is_named_and_still_takes_photos(couple):
    lacks.stand_in(couple[0], "ffmpeg", NO_LIBX264)
    with visit(*couple) as (anas, _):
        anas.do("capture video 1 --input lavfi:testsrc2", ok=False)
        assert "has no libx264" in anas.expect("error", code="capture-failed")["message"]
        anas.do("capture photo --input lavfi:testsrc2")
    assert "has no libx264" in said(doctor(couple[0], *ON_LOOPBACK), "programs", "warning")


@pytest.mark.parametrize(
    ("abilities", "cause"),
    [
        (None, "is not a camera"),
        ("V4L2_CAP_META_CAPTURE", "gives no pictures"),
        ("V4L2_CAP_VIDEO_CAPTURE|V4L2_CAP_IO_MC", "IPU6, it needs libcamera"),
        ("V4L2_CAP_VIDEO_CAPTURE", "does not stream .*Close other programs"),
    ],
)
def test_a_camera_that_does_not_stream_is_named(couple, tmp_path, abilities, cause):
    if abilities:
        driver = lacks.library(tmp_path / "camera.so", CAMERA, f"-DABILITIES={abilities}")
        couple[0].environment["LD_PRELOAD"] = str(driver)
    with visit(*couple) as (anas, _):
        anas.do("capture photo --input /dev/null", ok=False)
        assert re.search(f"/dev/null.*{cause}.*--input", anas.expect("error", code="capture-failed")["message"])


def test_a_program_that_does_not_start_in_confinement_takes_the_blame(couple, tmp_path):
    lacks.stand_in(couple[0], "pdfinfo", f"exec {tmp_path}/opt/pdfinfo")
    lacks.stand_in(couple[0], "pdftoppm", f"exec {tmp_path}/opt/pdftoppm")
    anas, _ = viewing(couple, {"letter": pdf([(RED, "")])})
    assert "does not start in confinement" in refusal(anas, "letter")
    assert "does not start in confinement" in said(doctor(couple[0], *ON_LOOPBACK), "programs", "warning")


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (errno.ENOSYS, "has no Landlock.*Raspberry"),
        (errno.EOPNOTSUPP, "switched off.*lsm="),
        (errno.EPERM, "container"),
    ],
)
def test_without_landlock_pictures_are_shown_and_other_programs_are_refused(couple, tmp_path, code, cause):
    files = {"flag": JPEG, "photo": heic(JPEG, tmp_path), "letter": pdf([(RED, "")])}
    anas, _ = viewing(couple, files, launcher=lacks.without_landlock(code))
    for name, kind in [("flag", "JPEG"), ("photo", "HEIC")]:
        anas.enter(f"view {name}")
        anas.status(kind)
        assert anas.quarters() == UPRIGHT
        anas.leave()
    message = refusal(anas, "letter")
    assert re.search(cause, message)
    assert ("lsm=" in message) == (code == errno.EOPNOTSUPP)
    couple[1].start_under(lacks.without_landlock(code))
    finding = said(doctor(couple[1], *ON_LOOPBACK), "confinement", "warning")
    assert re.search(cause, finding)
    assert "was kept from your files" in finding


def test_a_decoder_that_cannot_seal_itself_decodes_nothing(couple):
    launcher = lacks.without_landlock() + lacks.answering("seccomp", errno.EPERM)
    anas, _ = viewing(couple, {"flag": JPEG}, launcher=launcher)
    assert "Nothing was decoded" in refusal(anas, "flag")


def test_doctor_notices_confinement_that_is_only_pretended(world):
    ana = world.machine("ana")
    assert said(doctor(ana, *ON_LOOPBACK), "confinement", "ok")
    ana.start_under(lacks.answering("landlock_restrict_self", 0))
    assert "could still open files" in said(doctor(ana, *ON_LOOPBACK), "confinement", "problem")


@needs_root
class TestFUSE:
    @staticmethod
    def refusal_of_mount(couple, folder):
        with visit(*couple, f"open {SAFE} --allow mount") as (anas, _):
            anas.do(f"mount {folder}", ok=False)
            assert not folder.exists()
            return anas.expect("error", code="mount-failed")["message"]

    def test_a_refused_mount_point_is_told_from_a_refused_user(self, world, couple):
        denial = "echo 'fusermount3: mount failed: Permission denied' >&2; exit 1"
        lacks.stand_in(couple[0], "fusermount3", f'case "$*" in */data) {denial};; esac; exec /bin/fusermount3 "$@"')
        assert re.search(
            "refuses a mount on .*/data .*in your home", self.refusal_of_mount(couple, world.folder / "data")
        )
        assert said(doctor(couple[0], *ON_LOOPBACK), "fuse", "ok")
        lacks.stand_in(couple[0], "fusermount3", denial)
        assert "FUSE does not work here" in self.refusal_of_mount(couple, world.folder / "data")
        assert "setuid" in said(doctor(couple[0], *ON_LOOPBACK), "fuse", "warning")

    def test_the_mount_table_says_whether_a_mount_is_gone(self, world):
        ana = world.machine("ana")
        lacks.stand_in(ana, "fusermount3", '/bin/fusermount3 "$@" && [ "$1" != -u ]')
        assert said(doctor(ana, *ON_LOOPBACK), "fuse", "ok")
        lacks.stand_in(ana, "fusermount3", '[ "$1" != -u ] && exec /bin/fusermount3 "$@"')
        ana.environment["XDG_RUNTIME_DIR"] = str(ana.user_folder)
        ana.start_under(lacks.with_mounts())
        assert "busy" in said(doctor(ana, *ON_LOOPBACK), "fuse", "warning")
