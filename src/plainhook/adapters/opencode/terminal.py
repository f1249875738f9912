"""The worker's half of shim/tui/: all that the terminal UI says and draws."""

import logging
import time

from plainhook import Host, Json, Sprite, View
from plainhook.adapters.kit import explain
from plainhook.adapters.kit.process import AdapterOptions
from plainhook.adapters.opencode.agent_host import OpenCode

log = logging.getLogger("plainhook")

_MAX_CHARACTERS = 1000  # A toast cannot scroll.


def attach(host: Host, opencode: OpenCode) -> Json:
    """Serve the views and the sprite. The shim is told which notifications the user wants."""
    started = time.strftime("%b %d %H:%M")

    def views() -> list[View]:
        return [
            *host.views,
            View("plainhook", "Status of plainhook", lambda: _status(host, started)),
        ]

    def describe(_: Json) -> Json:
        return {"views": [*map(_view, views())], "sprite": _sprite(host.sprite())}

    def show(params: Json) -> Json:
        return {**_show(views(), params["path"]), "sprite": _sprite(host.sprite())}

    opencode.channel.methods |= {"terminal.describe": describe, "terminal.show": show}
    return {"notifications": _notifications(opencode.options)}


def _notifications(options: AdapterOptions) -> dict[str, str]:
    """What to say at each event that the user wants to hear of. OpenCode has a sound for each."""
    every = [
        (options.notify_idle, "done", "The agent has finished"),
        (options.notify_permission, "permission", "The agent needs your permission"),
        (options.notify_question, "question", "The agent has a question"),
        (options.notify_error, "error", "The agent stopped with an error"),
    ]
    return {event: message for wanted, event, message in every if wanted}


def _show(views: list[View], path: list[str]) -> Json:
    """`path` has a view's name, and then the name of each choice that was made in it."""
    name, *rest = path
    if not (view := next((each for each in views if each.name == name), None)):
        return {"text": f"{name} is no longer there.", "failed": True}
    try:
        if isinstance(answer := view.show(), str):
            return {"title": view.title, "text": _for_a_toast(answer)}
        choices = [*map(_view, answer)]
    except BaseException as error:
        log.info("the view %r failed", name, exc_info=error)  # A warning would be a second toast.
        return {"text": _for_a_toast(f"{view.title} failed: {explain(error)}"), "failed": True}
    return _show([*answer], rest) if rest else {"title": view.title, "choices": choices}


def _for_a_toast(text: str) -> str:
    if len(text) > _MAX_CHARACTERS:
        text = f"{text[: _MAX_CHARACTERS - 3]}..."
    # The text may quote the model, whose escape sequences must not reach the terminal.
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def _status(host: Host, started: str) -> str:
    counts = host.rewritten
    lines = [
        f"Characters rewritten since {started}: {counts.total():,}",
        ", ".join(f"{counts[place]:,} in {place}" for place in ("files", "results", "replies")),
        "",
        f"On: {', '.join(plugin.name for plugin in host.plugins if not plugin.fault) or 'nothing'}",
    ]
    if broken := [plugin.name for plugin in host.plugins if plugin.fault]:
        lines.append(f"Not working: {', '.join(broken)}. Run `plainhook doctor`.")
    return "\n".join(lines)


def _view(view: View) -> Json:
    return {"name": view.name, "title": view.title, "aliases": [*view.aliases]}


def _sprite(sprite: Sprite | None) -> Json | None:
    if not sprite:
        return None
    return {
        "poses": {pose: [*frames] for pose, frames in sprite.poses.items()},
        "color": sprite.color,
        "minColumns": sprite.min_columns,
        "sleepMs": min(sprite.sleep_seconds, 1e9) * 1000,  # JSON has no infinity.
    }
