"""A network that has only loopback, used from a process that stays outside it."""

import contextlib
import copy
import http.client
import shutil
import socket
import subprocess
import sys
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path

HOST = "127.0.0.1"
HOLDER = Path(__file__).with_name("holder.py")

# Flags for unshare, and the matching ones for nsenter. The first pair needs root.
WAYS_IN = (
    (["--net"], ["--net"]),
    (["--net", "--map-root-user"], ["--net", "--user", "--preserve-credentials"]),
)


class Network:
    """A private network namespace, or plain loopback (`isolated` is false) if there are none."""

    def __init__(self):
        self._cleanup = contextlib.ExitStack()
        self._lock = threading.Lock()
        self._channel = None
        self._prefix = []
        self.isolated = any(self._open(*flags) for flags in WAYS_IN)

    def _open(self, unshare_flags, nsenter_flags):
        unshare, nsenter = shutil.which("unshare"), shutil.which("nsenter")
        if not (unshare and nsenter):
            return False
        ours, theirs = socket.socketpair()
        with contextlib.ExitStack() as attempt:
            with theirs:
                argv = [unshare, *unshare_flags, sys.executable, "-IS", HOLDER]
                holder = subprocess.Popen(argv, stdin=theirs, stderr=subprocess.DEVNULL)
            attempt.enter_context(holder)
            attempt.enter_context(ours)
            if not ours.recv(1):
                return False
            self._cleanup.push(attempt.pop_all())
        self._channel = ours
        self._prefix = [nsenter, f"--target={holder.pid}", *nsenter_flags, "--"]
        return True

    def _socket(self):
        if not self.isolated:
            return socket.socket()
        with self._lock:
            self._channel.sendall(b".")
            _, [descriptor], _, _ = socket.recv_fds(self._channel, 1, 1)
        sock = socket.socket(fileno=descriptor)
        sock.set_inheritable(False)
        return sock

    def section(self):
        """The same network. Closing the section stops only the servers started through it."""
        section = copy.copy(self)
        section._cleanup = contextlib.ExitStack()
        return section

    def command(self, argv):
        """The command line that runs `argv` in this network, under the same process id."""
        return [*self._prefix, *map(str, argv)]

    def listen(self):
        """A socket listening on a free port."""
        sock = self._socket()
        sock.bind((HOST, 0))
        sock.listen()
        return sock

    def free_port(self):
        with self.listen() as sock:
            return sock.getsockname()[1]

    def connect(self, port, timeout=60):
        sock = self._socket()
        try:
            sock.settimeout(timeout)
            sock.connect((HOST, port))
        except OSError:
            sock.close()
            raise
        return sock

    def request(self, port, method, path, body=None, headers=None, timeout=60):
        """Make one HTTP request, and return the status and the bytes of the answer."""
        with contextlib.closing(http.client.HTTPConnection(HOST, port)) as connection:
            connection.sock = self.connect(port, timeout)
            connection.request(method, path, body, headers or {})
            with connection.getresponse() as response:
                return response.status, response.read()

    def serve(self, handler):
        """Serve HTTP until this network is closed. The server has `server_port` and `url`."""
        server = ThreadingHTTPServer((HOST, 0), handler, bind_and_activate=False)
        server.socket.close()
        server.socket = self.listen()
        server.server_address = server.socket.getsockname()
        server.server_name, server.server_port = server.server_address
        server.url = f"http://{HOST}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        self._cleanup.enter_context(server)
        self._cleanup.callback(server.shutdown)
        return server

    def close(self):
        self._cleanup.close()

    def __enter__(self):
        return self

    def __exit__(self, *exc_info):
        self.close()
