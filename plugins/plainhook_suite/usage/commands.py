"""`plainhook usage`."""

import json
from typing import Any

import click

from plainhook import Store
from plainhook.cli import Settings, pass_settings
from plainhook_suite._shared.state_root import state_root
from plainhook_suite.usage.listing import lines
from plainhook_suite.usage.storage import Amount, UsageStore


@click.command()
@click.option(
    "--days",
    type=click.IntRange(1, 36_500),
    default=60,
    show_default=True,
    help="How far back to look. 1 is today.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@pass_settings
def usage(_: Settings, days: int, as_json: bool) -> None:
    """Show this project's cost and tokens by day, model and session."""
    root = state_root("usage")
    store = UsageStore(Store(root, "usage"))
    store.import_once(root)
    report = store.report(days)
    if not as_json:
        click.echo("\n".join(lines(report)))
        return
    groups = {"days": report.days, "models": report.models, "sessions": report.sessions}
    tables = {key: {n: _to_json(a) for n, a in group.items()} for key, group in groups.items()}
    click.echo(json.dumps({"total": _to_json(report.total), **tables}, indent=2))


def _to_json(amount: Amount) -> dict[str, Any]:
    return {
        "cost": round(amount.cost, 10),  # Without the noise of adding floats.
        "steps": amount.steps,
        "tokens": {
            "input": amount.input,
            "output": amount.output,
            "reasoning": amount.reasoning,
            "cacheRead": amount.cache_read,
            "cacheWrite": amount.cache_write,
        },
    }
