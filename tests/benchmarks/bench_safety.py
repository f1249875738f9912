"""What the safety check adds to a command."""

import tempfile

from harness import Figure, command, race

from plainhook import Host

ORDINARY = [
    "ls -la",
    "git status --short",
    "pytest -q tests/test_api.py 2>&1 | tail -20",
    "git add -A && git commit -m 'Mend the parser' && git push -u origin HEAD",
    "cd web && npm run build > build.log",
    "git commit -m \"$(cat <<'EOF'\nMend the parser\n\nIt lost the last line.\nEOF\n)\"",
]
REPEATS = 20


def measure():
    def checker(text):
        event = {"tool": "shell", "input": {"command": text}, "sessionID": "s", "id": "c"}
        return lambda: [host.dispatch("execute.before", event) for _ in range(REPEATS)]

    with tempfile.TemporaryDirectory() as root, Host({"safety": True}, root=root) as host:
        bash, *checks = race(command("bash", "-c", ":"), *map(checker, ORDINARY), rounds=15)
    slowest = max(checks) / REPEATS
    return [
        Figure("safety: the slowest of six ordinary commands", slowest * 1000, "<", 1, "ms"),
        Figure("safety: the same, beside starting bash", slowest / bash, "<", 1),
    ]
