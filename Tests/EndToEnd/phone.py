"""A FUSE file system that behaves as a mounted phone or camera may: no seeking, short reads, and new inodes each time.

It speaks the kernel's protocol (linux/fuse.h) itself, and has one flat folder.
"""

import errno
import itertools
import os
import socket
import stat
import struct
import subprocess
import threading
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

LOOKUP, FORGET, GETATTR, OPEN, READ, RELEASE, INIT, OPENDIR, READDIR, RELEASEDIR = 1, 2, 3, 14, 15, 18, 26, 27, 28, 29
INTERRUPT, BATCH_FORGET = 36, 42
DIRECT, UNSEEKABLE = 1, 4
ROOT, REQUEST_HEADER, LARGEST_READ = 1, 40, 50_000


@dataclass
class Shot:
    content: bytes
    stated_size: int | None = None
    time: int = 1_700_000_000


class Phone:
    def __init__(self, world, shots, can_seek=False):
        self.folder = world.folder / "DCIM"
        self.shots = shots
        self.opened = Counter()
        # Called with a file's name before each read of it. It may wait, or raise an OSError.
        self.before_read = lambda name: None
        self.is_plugged_in = True
        self._open_flags = DIRECT if can_seek else DIRECT | UNSEEKABLE
        self._names, self._inodes = {}, itertools.count(2)
        self.folder.mkdir()
        ours, theirs = socket.socketpair()
        with ours, theirs:
            environment = {**os.environ, "_FUSE_COMMFD": str(theirs.fileno())}
            subprocess.run(["fusermount3", self.folder], env=environment, pass_fds=[theirs.fileno()], check=True)
            (self._device,) = socket.recv_fds(ours, 1, 1)[1]
        world.cleanup.callback(subprocess.run, ["fusermount3", "-u", "-z", self.folder], check=True)
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self):
        while True:
            try:
                request = os.read(self._device, 1 << 20)
            except OSError:
                return os.close(self._device)
            _, operation, number, node = struct.unpack_from("IIQQ", request)
            if operation in (FORGET, BATCH_FORGET, INTERRUPT):
                continue
            try:
                code, body = 0, self._answer(operation, node, request[REQUEST_HEADER:])
            except OSError as error:
                code, body = -error.errno, b""
            with suppress(OSError):
                os.write(self._device, struct.pack("IiQ", 16 + len(body), code, number) + body)

    def _answer(self, operation, node, body):
        if operation == INIT:
            return struct.pack("IIIIHHI", 7, 22, 0, 0, 0, 0, 4096)
        if not self.is_plugged_in:
            raise OSError(errno.EIO, "unplugged")
        if operation == LOOKUP:
            if (name := body.rstrip(b"\0").decode()) not in self.shots:
                raise OSError(errno.ENOENT, name)
            node = ROOT + 1 + list(self.shots).index(name)
            self._names[node] = name
            return struct.pack("QQQQII", node, 0, 0, 0, 0, 0) + self._attributes(node)
        if operation == GETATTR:
            return bytes(16) + self._attributes(node)
        if operation == OPEN:
            self.opened[self._names[node]] += 1
            return struct.pack("QII", 0, self._open_flags, 0)
        if operation == READ:
            _, offset, size = struct.unpack_from("QQI", body)
            self.before_read(self._names[node])
            return self.shots[self._names[node]].content[offset : offset + min(size, LARGEST_READ)]
        if operation == READDIR:
            _, offset = struct.unpack_from("QQ", body)
            return b"".join(self._entry(index, name) for index, name in enumerate(self.shots) if index >= offset)
        if operation in (OPENDIR, RELEASE, RELEASEDIR):
            return bytes(16 if operation == OPENDIR else 0)
        raise OSError(errno.ENOSYS, "not offered")

    def _entry(self, index, name):
        text = name.encode()
        return struct.pack("QQII", next(self._inodes), index + 1, len(text), 0) + text + bytes(-len(text) % 8)

    def _attributes(self, node):
        size, time, mode = 0, 0, stat.S_IFDIR | 0o500
        if node != ROOT:
            shot = self.shots[self._names[node]]
            size = len(shot.content) if shot.stated_size is None else shot.stated_size
            time, mode = shot.time, stat.S_IFREG | 0o400
        owner = os.getuid(), os.getgid()
        return struct.pack("6Q10I", next(self._inodes), size, 0, 0, time, 0, 0, 0, 0, mode, 1, *owner, 0, 0, 0)
