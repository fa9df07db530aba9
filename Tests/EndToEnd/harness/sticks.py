"""Memory sticks, as images with FUSE drivers. They need root."""

import subprocess


def run(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def stick(world, kind, mebibytes=64):
    """Returns the folder on which a new exfat, ntfs or fat32 is mounted."""
    image, folder = world.folder / f"{kind}.image", world.folder / kind
    folder.mkdir()
    with image.open("wb") as file:
        file.truncate(mebibytes << 20)
    if kind == "exfat":
        run("/usr/sbin/mkfs.exfat", image)
        device = run("/usr/sbin/losetup", "--find", "--show", image)
        world.cleanup.callback(run, "/usr/sbin/losetup", "--detach", device)
        run("/usr/sbin/mount.exfat-fuse", device, folder)
    elif kind == "ntfs":
        run("/usr/sbin/mkntfs", "--force", "--fast", "--quiet", image)
        run("ntfs-3g", "-o", "windows_names", image, folder)
    else:
        run("/usr/sbin/mkfs.vfat", "-F", "32", image)
        subprocess.run(["fusefat", "-o", "rw+", image, folder], check=True)
    world.cleanup.callback(run, "umount", "--lazy", folder)
    return folder
