"""`plainhook demo`: a short agent turn, played through the real hooks."""

import tempfile
import textwrap
from pathlib import Path

import click

from plainhook.cli.settings import Settings, pass_settings
from plainhook.host import Host
from plainhook.records import Json

_REPLY = "Done \u2014 the \u201cretry\u201d loop stops when status \u2260 0 \u2705"
_SCRIPT = (
    "# Retry \u2014 at most three times\n"
    'ARROWS = {"\u2192": "next", "\u21d2": "implies"}\n'
    'print("fetch \u2192 parse\u2026")\n'
    'raise KeyError("no \u201cretry\u201d section")\n'
)
_OUTPUT = "\u251c\u2500\u2500 retry.py\n\u2514\u2500\u2500 \u2705 3 passed \u2022 9 \u2192 4 ms\n"


@click.command()
@pass_settings
def demo(settings: Settings) -> None:
    """Show what becomes of a file, a command's output and a reply."""
    with tempfile.TemporaryDirectory() as root:
        host = settings.host(root=Path(root))
        write: Json = {
            "tool": "write",
            "id": "1",
            "input": {"path": "retry.py", "content": _SCRIPT},
        }
        write = host.dispatch("execute.before", write)
        _show("The model writes retry.py", _SCRIPT, write["input"]["content"])
        _show("It is told", "", _result(host, write, "Created retry.py"))

        shell = {"tool": "shell", "id": "2", "input": {"command": "make test"}}
        _show("It runs a command", _OUTPUT, _result(host, shell, _OUTPUT))

        said = {"role": "assistant", "content": [{"type": "text", "text": _REPLY}]}
        (sent,) = host.dispatch("context", {"messages": [said]})["messages"]
        _show("Its reply goes into the next request", _REPLY, sent["content"][0]["text"])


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
