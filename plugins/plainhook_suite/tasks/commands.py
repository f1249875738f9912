"""`plainhook tasks`."""

import click

from plainhook import Store
from plainhook.cli import Settings, pass_settings
from plainhook_suite._shared.state_root import state_root
from plainhook_suite.tasks.listing import task_lines
from plainhook_suite.tasks.storage import TaskStore


@click.group(invoke_without_command=True)
@pass_settings
def tasks(_: Settings) -> None:
    """List this project's background tasks, or kill one."""
    if not click.get_current_context().invoked_subcommand:
        click.echo("\n".join(task_lines(_store())))


@tasks.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@pass_settings
def kill(_: Settings, ids: tuple[str, ...]) -> None:
    """End tasks, with every process that they started."""
    store = TaskStore(_store())
    for task in [store.get(task_id) for task_id in ids]:
        click.echo(store.kill(task))


def _store() -> Store:
    return Store(state_root("tasks"), "tasks")
