"""Lets a hook's process stay to answer the agent's next hook, which then need import nothing.

Nine tenths of a hook's time go on imports. So on Linux a hook that has loaded the plugins waits in
the background, until its agent ends or five minutes pass. It only saves time: whenever it is
absent, busy or out of date, a hook does the work itself.

The standby reads the config files anew for each event. It takes events only from hooks that the
same agent started with the same command, environment and directory, and takes nothing else from
them, so a command in the agent's sandbox gains nothing by calling it.
"""

import marshal
import os
import signal
import socket
import struct
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from zlib import crc32

from plainhook._hook_filter import PLACE_VARIABLES, file_state

Request = tuple[str, bool, bytes]
"""The `--event` flag, whether the hook's filter is current, and the hook's standard input."""

_MAX_IDLE_SECONDS = 300
_POLL_SECONDS = 1
_MAX_HANDSHAKE_SECONDS = 2
_READY = b"+"
_SHELLS = (b"sh", b"bash", b"dash", b"zsh")
_CREDENTIALS = struct.Struct("iII")


class Standby:
    """The standby for this process's agent. Only hooks with the same `flags` share it."""

    def __init__(self, agent_name: str, flags: dict[str, str]) -> None:
        is_wanted = sys.platform == "linux" and os.environ.get("PLAINHOOK_STANDBY") != "0"
        self._agent = _agent_of(os.getpid()) if is_wanted else 0
        self._address = f"\0plainhook-{self._agent}"  # Such a socket needs no file.
        folder = os.path.realpath("/proc/self/cwd")
        # An agent's own variables, such as CLAUDE_EFFORT, differ from one event to the next.
        variables = [
            (name, value)
            for name, value in sorted(os.environ.items())
            if name.endswith(PLACE_VARIABLES) or not name.startswith(f"{agent_name.upper()}_")
        ]
        shared = agent_name, flags, sys.executable, folder, variables
        self._identity = crc32(ascii(shared).encode()).to_bytes(4)

    def ask(self, request: Request) -> int | None:
        """Have the standby answer on this process's streams. None means that it did not start to.

        Otherwise the result is the status to exit with.
        """
        if not self._agent:
            return None
        with socket.socket(socket.AF_UNIX) as connection:
            try:
                connection.settimeout(_MAX_HANDSHAKE_SECONDS)
                connection.connect(self._address)
                if _peer(connection)[1] != os.getuid():
                    return None
                connection.sendall(self._identity)
                if connection.recv(1) != _READY:
                    return None
                connection.settimeout(None)
                socket.send_fds(connection, [_READY], [1, 2])
                connection.sendall(marshal.dumps(request))
            except OSError:
                return None
            with suppress(OSError):
                if status := connection.recv(1):
                    return status[0]
        print("plainhook: the process that was answering this hook has ended", file=sys.stderr)
        return 1

    def stay(self, answer: Callable[[Request], int]) -> None:
        """Leave a copy of this process behind, in which `answer` serves later hooks."""
        import threading

        if not self._agent or threading.active_count() > 1:  # A copy has only the calling thread.
            return
        sys.stdout.flush()
        sys.stderr.flush()
        try:
            listener = self._listen()
            if os.fork():
                return
        except OSError:  # Another hook is standing by already.
            return
        try:
            _detach()
            code = _state_of_code()
            while connection := self._wait_for_hook(listener):
                listener.close()  # So that a hook which comes meanwhile does not wait.
                with connection:
                    is_alike = connection.recv(len(self._identity)) == self._identity
                    if not is_alike or any(file_state(p) != state for p, state in code.items()):
                        break  # That hook will take this process's place.
                    status = _serve(connection, answer)
                    code = _state_of_code() | code
                    try:
                        listener = self._listen()
                    finally:
                        connection.sendall(bytes([status]))
        finally:
            os._exit(0)

    def _listen(self) -> socket.socket:
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(self._address)
        listener.listen()
        listener.settimeout(_POLL_SECONDS)
        return listener

    def _wait_for_hook(self, listener: socket.socket) -> socket.socket | None:
        deadline = time.monotonic() + _MAX_IDLE_SECONDS
        while time.monotonic() < deadline and file_state(f"/proc/{self._agent}"):
            with suppress(TimeoutError):
                connection, _ = listener.accept()
                process, user = _peer(connection)
                if user == os.getuid() and _agent_of(process) == self._agent:
                    connection.settimeout(_MAX_HANDSHAKE_SECONDS)
                    return connection
                connection.close()
        return None


def _serve(connection: socket.socket, answer: Callable[[Request], int]) -> int:
    """Answer one hook on its own standard output and error."""
    import threading

    connection.sendall(_READY)
    connection.settimeout(None)
    _, streams, _, _ = socket.recv_fds(connection, len(_READY), 2)
    with connection.makefile("rb") as given:
        event, has_filter, text = marshal.load(given)
    _replace_output(*streams)
    has_answered = threading.Event()

    def end_if_hook_ends() -> None:
        """An agent kills a hook that is interrupted or late. What it has started ends too."""
        connection.recv(1)
        if not has_answered.is_set():
            os.killpg(0, signal.SIGTERM)

    watcher = threading.Thread(target=end_if_hook_ends, daemon=True)
    watcher.start()
    try:
        return answer((event, has_filter, text))
    finally:
        has_answered.set()
        connection.shutdown(socket.SHUT_RD)
        watcher.join()
        _discard_output()


def _detach() -> None:
    """Give up all that the agent waits on, and lead a process group of its own."""
    os.setsid()
    _discard_output()
    os.dup2(1, 0)
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        with suppress(OSError):
            if descriptor > 2 and os.get_inheritable(descriptor):  # Python's own are not.
                os.close(descriptor)


def _discard_output() -> None:
    _replace_output(os.open(os.devnull, os.O_RDWR), os.open(os.devnull, os.O_RDWR))


def _replace_output(output: int, errors: int) -> None:
    for stream, descriptor in ((sys.stdout, output), (sys.stderr, errors)):
        stream.flush()
        os.dup2(descriptor, stream.fileno())
        os.close(descriptor)


def _state_of_code() -> dict[str, str]:
    """The state of each loaded module, and of each folder in which packages are installed."""
    files = [getattr(module, "__dict__", {}).get("__file__") for module in [*sys.modules.values()]]
    return {path: file_state(path) for path in (*sys.path, *files) if path}


def _peer(connection: socket.socket) -> tuple[int, int]:
    """The process and the user at the other end."""
    given = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
    process, user, _ = _CREDENTIALS.unpack(given)
    return process, user


def _agent_of(hook: int) -> int:
    """The process that started a hook, directly or through `sh -c`. 0 if that is not known."""
    try:
        parent = _parent_of(hook)
        with open(f"/proc/{parent}/cmdline", "rb") as file:
            program, flag, *_ = file.read().split(b"\0")
        is_shell = os.path.basename(program) in _SHELLS and flag in (b"-c", b"-lc")
        return _parent_of(parent) if is_shell else parent
    except (OSError, ValueError):
        return 0


def _parent_of(process: int) -> int:
    with open(f"/proc/{process}/stat", "rb") as file:
        return int(file.read().rpartition(b")")[2].split()[1])  # After the name and the state.
