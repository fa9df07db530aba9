"""One end of a plain TCP stream: `link.py receive ADDRESS`, or `link.py send ADDRESS BYTES`, which prints its rate."""

import socket
import sys
import time

PORT = 7701
BLOCK = 1 << 20


def receive(address: str) -> None:
    buffer = bytearray(BLOCK)
    with socket.create_server((address, PORT)) as server:
        print("listening", flush=True)
        with server.accept()[0] as connection:
            while connection.recv_into(buffer):
                pass


def send(address: str, size: int) -> None:
    block, count = bytes(BLOCK), max(1, size // BLOCK)
    with socket.create_connection((address, PORT)) as connection:
        start = time.monotonic()
        for _ in range(count):
            connection.sendall(block)
        connection.shutdown(socket.SHUT_WR)
        connection.recv(1)  # Returns once the other end has read everything.
        print(count * BLOCK / (time.monotonic() - start))


if __name__ == "__main__":
    if sys.argv[1] == "receive":
        receive(sys.argv[2])
    else:
        send(sys.argv[2], int(sys.argv[3]))
