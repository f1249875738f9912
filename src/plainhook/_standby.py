"""Lets a hook's process stay to answer the agent's next hook, which then need import nothing.

Nine tenths of a hook's time go on imports. So on Linux a hook that has loaded the plugins waits in
the background, until its agent ends or five minutes pass. It only saves time: whenever it is
absent, busy or out of date, a hook does the work itself.

The standby reads the config files anew for each event. It takes events only from hooks that the
same agent started with the same command and directory, and with no variable that it lacks itself.
It takes nothing else from them, so a command in the agent's sandbox gains nothing by calling it.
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
_MAX_HANDSHAKE_BYTES = 2**16
_READY = b"+"
_SHELLS = (b"sh", b"bash", b"dash", b"zsh")
_SHELL_OPTIONS = (b"--norc", b"--noprofile")  # Copilot CLI puts them before `-c`.
_CREDENTIALS = struct.Struct("iII")


class Standby:
    """The standby for this process's agent. Only hooks with the same `flags` share it."""

    def __init__(self, agent_name: str, flags: dict[str, str]) -> None:
        is_wanted = sys.platform == "linux" and os.environ.get("PLAINHOOK_STANDBY") != "0"
        self._agent = _agent_of(os.getpid()) if is_wanted else 0
        self._address = f"\0plainhook-{self._agent}"  # Such a socket needs no file.
        self._started = time.time_ns()
        # A folder that was deleted and made again has the same path, and another inode.
        folder = os.path.realpath("/proc/self/cwd"), file_state("/proc/self/cwd").split()[:1]
        # An agent gives some of its own variables, such as CLAUDE_EFFORT, to some events only.
        self._optional_variables = {
            _checksum(name, value): (name, value)
            for name, value in os.environ.items()
            if name.startswith(f"{agent_name.upper()}_") and not name.endswith(PLACE_VARIABLES)
        }
        variables = sorted(os.environ.items() - set(self._optional_variables.values()))
        self._identity = _checksum(agent_name, flags, sys.executable, folder, variables)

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
                connection.sendall(b" ".join([self._identity, *self._optional_variables]))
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
            code = _state_of_code(self._started)
            while connection := self._wait_for_hook(listener):
                listener.close()  # So that a hook which comes meanwhile does not wait.
                with connection:
                    identity, *variables = connection.recv(_MAX_HANDSHAKE_BYTES).split()
                    if not self._can_answer(identity, variables, code):
                        break  # That hook will take this process's place.
                    self._set_variables(variables)
                    status = _serve(connection, answer)
                    code = _state_of_code(self._started) | code
                    try:
                        listener = self._listen()
                    finally:
                        connection.sendall(bytes([status]))
        finally:
            os._exit(0)

    def _can_answer(self, identity: bytes, variables: list[bytes], code: dict[str, str]) -> bool:
        return (
            identity == self._identity
            and all(checksum in self._optional_variables for checksum in variables)
            and all(file_state(path) == state for path, state in code.items())
        )

    def _set_variables(self, wanted: list[bytes]) -> None:
        """Give plugins, and the commands that they run, the environment of the hook that asks."""
        for checksum, (name, value) in self._optional_variables.items():
            if checksum in wanted:
                os.environ[name] = value
            else:
                os.environ.pop(name, None)

    def _listen(self) -> socket.socket:
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(self._address)
        listener.listen()
        listener.settimeout(_POLL_SECONDS)
        return listener

    def _wait_for_hook(self, listener: socket.socket) -> socket.socket | None:
        deadline = time.monotonic() + _MAX_IDLE_SECONDS
        while time.monotonic() < deadline and _is_running(self._agent):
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
            for process in _descendants(os.getpid()):  # A gate has a process group of its own.
                with suppress(OSError):
                    os.kill(process, signal.SIGTERM)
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


def _checksum(*values: object) -> bytes:
    return b"%x" % crc32(ascii(values).encode())


def _state_of_code(started: int) -> dict[str, str]:
    """The state of each loaded module, and of each folder in which packages are installed.

    A module that has changed since the time `started` may have been loaded before that change. It
    gets a state that no file has.
    """
    states = {folder: file_state(folder) for folder in sys.path if folder}
    for module in [*sys.modules.values()]:
        if file := getattr(module, "__dict__", {}).get("__file__"):
            state = file_state(file)
            changed = int(state.split()[-1]) if state else 0
            states[file] = state if changed < started else "out of date"
    return states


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
            words = file.read().split(b"\0")
        program, flag, *_ = (word for word in words if word not in _SHELL_OPTIONS)
        is_shell = os.path.basename(program) in _SHELLS and flag in (b"-c", b"-lc")
        return _parent_of(parent) if is_shell else parent
    except (OSError, ValueError):
        return 0


def _descendants(ancestor: int) -> list[int]:
    children: dict[int, list[int]] = {}
    for process in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with suppress(OSError):
            children.setdefault(_parent_of(process), []).append(process)
    found = children.pop(ancestor, [])
    for process in found:  # The list grows as it is read.
        found += children.pop(process, [])
    return found


def _is_running(process: int) -> bool:
    """False also for a zombie, which has ended although its parent has not waited for it."""
    try:
        return _status_of(process)[0] != b"Z"
    except OSError:
        return False


def _parent_of(process: int) -> int:
    return int(_status_of(process)[1])


def _status_of(process: int) -> list[bytes]:
    """The fields after a process's name: its state, its parent, and more."""
    with open(f"/proc/{process}/stat", "rb") as file:
        return file.read().rpartition(b")")[2].split()
