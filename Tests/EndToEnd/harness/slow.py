"""A link between two commands on loopback that can be slowed, held and cut. It needs no root."""

import socket
import threading
import time
from contextlib import suppress

# The two ends, in the order of World.routes: the first listens, and the second dials.
FIRST, SECOND = BOTH = (0, 1)
LOOPBACK = "127.0.0.1"
# Seconds of traffic that are passed on at a time.
SLICE = 0.01
FULL_SPEED_SLICE = 1 << 16


class SlowLink:
    """From now on the world's machines meet through this relay.

    The rate is in bytes a second each way, or None for full speed, and may be changed at any time. Only the stream is
    relayed, not the pulses, so a link that is held for two seconds locks an open safe.
    """

    def __init__(self, world, rate=None):
        assert not world.lan, "the relay is for loopback"
        self.rate = rate
        # Bytes that each end has got across.
        self.carried = [0, 0]
        self._world = world
        self._held = set()
        self._cut_at = {}
        self._servers, self._connections = [], []
        self._is_closed = False
        self._change = threading.Condition()
        world.routes = self.routes
        world.cleanup.callback(self._close)

    def routes(self):
        """The options with which two commands find each other."""
        port = self._world.free_port()
        server = socket.create_server((LOOPBACK, 0))
        self._servers.append(server)
        _in_background(self._serve, server, port)
        return ["--listen", f"{LOOPBACK}:{port}"], ["--connect", f"{LOOPBACK}:{server.getsockname()[1]}"]

    def hold(self, *senders):
        """Keeps back what these ends send, or both, until a release or a cut."""
        with self._change:
            self._held.update(senders or BOTH)

    def release(self):
        with self._change:
            self._held.clear()
            self._change.notify_all()

    def cut(self):
        """Ends the present connections, and loses what was held. Later ones work."""
        with self._change:
            for connection in self._connections:
                _shut(connection)
            self._connections.clear()
            self._cut_at.clear()
            self.release()

    def cut_after(self, count, sender=FIRST):
        """Cuts the link once that end has got this many more bytes across."""
        with self._change:
            self._cut_at[sender] = self.carried[sender] + count

    def _close(self):
        with self._change:
            self._is_closed = True
            self.cut()
        for server in self._servers:
            _shut(server)

    def _serve(self, server, port):
        with server, suppress(OSError):
            while True:
                _in_background(self._join, server.accept()[0], port)

    def _dial(self, port):
        """The first may not be listening yet."""
        while not self._is_closed:
            with suppress(ConnectionError):
                return socket.create_connection((LOOPBACK, port))
            time.sleep(SLICE)
        return None

    def _join(self, second, port):
        with second:
            if not (first := self._dial(port)):
                return
            with first:
                with self._change:
                    self._connections += [first, second]
                back = _in_background(self._carry, SECOND, second, first)
                self._carry(FIRST, first, second)
                back.join()

    def _carry(self, sender, source, target):
        with suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(max(1, int(rate * SLICE)) if (rate := self.rate) else FULL_SPEED_SLICE):
                if rate := self.rate:
                    time.sleep(min(len(data) / rate, SLICE))
                self._pass_on(sender, data, target)
        self._wait_for_release(sender)
        _shut(target, socket.SHUT_WR)

    def _wait_for_release(self, sender):
        with self._change:
            self._change.wait_for(lambda: sender not in self._held)

    def _pass_on(self, sender, data, target):
        self._wait_for_release(sender)
        limit = self._cut_at.get(sender)
        if limit is not None:
            data = data[: max(0, limit - self.carried[sender])]
        target.sendall(data)
        self.carried[sender] += len(data)
        if limit is not None and self.carried[sender] >= limit:
            self.cut()


def _in_background(work, *arguments):
    thread = threading.Thread(target=work, args=arguments, daemon=True)
    thread.start()
    return thread


def _shut(connection, how=socket.SHUT_RDWR):
    with suppress(OSError):
        connection.shutdown(how)
