"""`plainhook demo`: a short agent turn, played through the real hooks."""

import tempfile
import textwrap
from pathlib import Path

import click

from plainhook._agent_host import AgentHost
from plainhook._json_record import Json
from plainhook.cli.settings import Settings, pass_settings
from plainhook.host import Host

_REPLY = "Done \u2014 the \u201cretry\u201d loop stops when status \u2260 0 \u2705"
_SCRIPT = (
    "# Retry \u2014 at most three times\n"
    'SIGNS = {"\u2264": "at most", "\u2265": "at least"}\n'
    'print("fetch \u2192 parse\u2026")\n'
)
_USERS_FILE = "Caf\xe9 hours \u2014 open 9\u201317\n"
_REPORT = "\u2713 retry.test.js\n\u2514\u2500\u2500 3 passed\n"


@click.command()
@pass_settings
def demo(settings: Settings) -> None:
    """Show what becomes of a new file, a copied file, a command's report and a reply."""
    with tempfile.TemporaryDirectory() as root:
        host = settings.host(root=Path(root), agent_host=AgentHost())
        write = _write(host, "retry.py", _SCRIPT)
        _show("The model writes retry.py", _SCRIPT, write["input"]["content"])
        _show("It is told", "", _result(host, write, "Created retry.py"))

        Path(root, "hours.md").write_text(_USERS_FILE, "utf-8")
        read = {"tool": "read", "id": "read", "input": {"path": "hours.md"}}
        shown = _result(host, read, _USERS_FILE).splitlines()[0]
        copy = _write(host, "copy.md", shown)["input"]["content"]
        _show("It reads your file and writes it under another name", _USERS_FILE, copy)

        shell = {"tool": "shell", "id": "test", "input": {"command": "npm test"}}
        _show("It runs npm test", _REPORT, _result(host, shell, _REPORT))

        said = {"role": "assistant", "content": [{"type": "text", "text": _REPLY}]}
        (sent,) = host.dispatch("context", {"messages": [said]})["messages"]
        _show("Its reply goes into the next request", _REPLY, sent["content"][0]["text"])


def _write(host: Host, path: str, content: str) -> Json:
    call = {"tool": "write", "id": path, "input": {"path": path, "content": content}}
    return host.dispatch("execute.before", call)


def _result(host: Host, call: Json, text: str) -> str:
    result = {"content": [{"type": "text", "text": text}]}
    done = host.dispatch("execute.after", {**call, "status": "completed", "result": result})
    return "\n".join(part["text"] for part in done["result"]["content"])


def _show(title: str, before: str, after: str) -> None:
    click.secho(title, bold=True)
    for label, text in (("before", before), ("after" if before else "", after)):
        for line in (part for long in text.splitlines() for part in textwrap.wrap(long, 88)):
            click.echo(f"  {label:<6} | {line}")
            label = ""
    click.echo()
