"""Small drivers for the public API and the command."""

import os
import subprocess
import sys

IDS = {"sessionID": "ses_1", "agent": "build", "messageID": "msg_1", "id": "call_1"}


class Agent:
    """Fires the tool hooks as an agent host does."""

    def __init__(self, host):
        self.host, self.root = host, host.root

    def before(self, tool, **arguments):
        """The arguments that the tool would run with."""
        event = {**IDS, "tool": tool, "input": arguments}
        return self.host.dispatch("execute.before", event)["input"]

    def after(self, tool, text, **arguments):
        """What the model would read of a result."""
        result = {"content": [{"type": "text", "text": text}]}
        event = {**IDS, "tool": tool, "input": arguments, "status": "completed", "result": result}
        content = self.host.dispatch("execute.after", event)["result"]["content"]
        return "\n".join(part["text"] for part in content)


def plainhook(*arguments, stdin=b"", cwd=None, env=None, python=sys.executable):
    """Run the command. Its output is decoded as UTF-8, with line ends as they came."""
    done = subprocess.run(
        [python, "-P", "-m", "plainhook", *map(str, arguments)],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        cwd=cwd,
        env={**os.environ, **(env or {})},
        timeout=120,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done
