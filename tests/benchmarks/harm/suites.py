"""Runs a project's own tests in confinement, and reads the results."""

import re
import subprocess
import tempfile

import attrs

from support.rig.network import Network

MAX_SECONDS = 900
MAX_MEMORY = 4 * 2**30

# One line for each test, as `pytest -rA`, TAP, `go test -v`, cargo and `minitest -v` print it.
RESULT_LINES = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"^(?P<outcome>PASSED|FAILED|ERROR) (?P<name>\S+\.py\b.*?)(?: - .*)?$",
        r"^ *(?P<outcome>ok|not ok) (?P<name>\d+\b.*)$",
        r"^ *--- (?P<outcome>PASS|FAIL): (?P<name>\S+)",
        r"^test (?P<name>.+) \.\.\. (?P<outcome>ok|FAILED)$",
        r"^(?P<name>\S+#.+) = [\d.]+ s = (?P<outcome>[.FE])$",
    )
]
PASSING = {"PASSED", "ok", "PASS", "."}


@attrs.frozen
class Results:
    passed: int
    failed: frozenset[str]
    status: int

    def new_failures(self, before):
        """A test that no longer runs has failed. Passes are counted, as a tool may rename tests."""
        only_the_status_shows_it = self.status != 0 and before.status == 0
        lost = before.passed - self.passed
        return max(lost, len(self.failed - before.failed), int(only_the_status_shows_it))


def run_tests(project, folder):
    """With a throwaway home, loopback alone, and caps on time and memory."""
    caps = ["prlimit", f"--data={MAX_MEMORY}", "timeout", "--signal=KILL", MAX_SECONDS]
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile() as log, Network() as net:
        if not net.isolated:
            raise RuntimeError("other projects' tests run only in a network namespace")
        environment = {"PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", **project.environment}
        done = subprocess.run(
            net.command([*caps, "bash", "-c", project.test]),
            cwd=folder,
            env={**environment, "HOME": home, "TMPDIR": home},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
        log.seek(0)
        return read_results(log.read().decode(errors="replace"), done.returncode)


def read_results(output, status):
    results = [match for pattern in RESULT_LINES for match in pattern.finditer(output)]
    failed = [match["name"] for match in results if match["outcome"] not in PASSING]
    return Results(len(results) - len(failed), frozenset(failed), status)
