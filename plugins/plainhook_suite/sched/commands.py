"""`plainhook schedules`."""

import json
from typing import Any

import click

from plainhook import PlainhookError, Store
from plainhook.cli import Settings, pass_settings
from plainhook_suite._shared.state_root import state_root
from plainhook_suite.sched.listing import lines, next_run
from plainhook_suite.sched.storage import Schedule, ScheduleStore


@click.group(invoke_without_command=True)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@pass_settings
def schedules(_: Settings, as_json: bool) -> None:
    """List this project's schedules, or resume or delete one."""
    if click.get_current_context().invoked_subcommand:
        return
    everything = _store().all()
    if as_json:
        click.echo(json.dumps([_to_json(each) for each in everything], indent=2))
    else:
        click.echo("\n".join(lines(everything, whole=True)))


@schedules.command()
@click.argument("schedule_id", metavar="ID")
@pass_settings
def resume(_: Settings, schedule_id: str) -> None:
    """Start a paused schedule."""
    schedule = _found(_store().resume(schedule_id), schedule_id)
    click.echo(f"Resumed {lines([schedule], whole=True)[0]}")


@schedules.command()
@click.argument("schedule_id", metavar="ID")
@pass_settings
def delete(settings: Settings, schedule_id: str) -> None:
    """Delete a schedule, and its prompt if that is still waiting."""
    sessions = settings.host(root=state_root("sched")).sessions
    sessions.withdraw(_found(_store().remove(schedule_id), schedule_id).key)
    click.echo(f"Deleted {schedule_id}.")


def _store() -> ScheduleStore:
    root = state_root("sched")
    store = ScheduleStore(Store(root, "sched"))
    store.import_once(root)
    return store


def _found(schedule: Schedule | None, schedule_id: str) -> Schedule:
    if schedule is None:
        raise PlainhookError(f"there is no schedule {schedule_id!a}; see `plainhook schedules`")
    return schedule


def _to_json(schedule: Schedule) -> dict[str, Any]:
    return {
        "id": schedule.id,
        "spec": schedule.spec,
        "prompt": schedule.prompt,
        "target": schedule.target,
        "sessionID": schedule.session_id,
        "paused": schedule.next_run is None,
        "nextRun": next_run(schedule),
        "failures": schedule.failures,
    }
