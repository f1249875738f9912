"""Keep a new network namespace alive, and hand out sockets made in it.

A socket stays in the namespace where it was made, whichever process holds it. Standard input is
a unix socket: each byte on it asks for one TCP socket, and its end lets the namespace go, also
when the test process was killed.
"""

import fcntl
import socket
import struct

SIOCSIFFLAGS = 0x8914
IFF_UP = 0x1

if __name__ == "__main__":
    with socket.socket() as sock:
        fcntl.ioctl(sock, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    with socket.socket(fileno=0) as channel:
        channel.sendall(b".")
        while channel.recv(1):
            with socket.socket() as sock:
                socket.send_fds(channel, [b"."], [sock.fileno()])
