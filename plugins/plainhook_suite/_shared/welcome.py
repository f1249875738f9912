"""Tells the user, once for each project, what the agent can now do."""

import logging

from plainhook import Context, PlainhookError, Store

log = logging.getLogger("plainhook")

_NEWS = {
    "tasks": "The agent can now run shell commands in the background: see `plainhook tasks`.",
    "sched": "The agent can now schedule prompts that repeat: see `plainhook schedules`.",
    "usage": "The agent's cost and tokens are now counted: see `plainhook usage`.",
}


def welcome(context: Context) -> None:
    """Call this as the plugin is built. The first caller speaks for all of them that are on."""
    if not context.agent_host.lasting:  # A command or a trial start is not the agent's first run.
        return
    store = Store(context.root, "_welcome")
    store.define("CREATE TABLE told (plugin TEXT PRIMARY KEY)")
    try:
        with store.transaction() as database:
            news = [
                sentence
                for plugin, sentence in _NEWS.items()
                if context.options_of(plugin) is not None
                and database.execute("INSERT OR IGNORE INTO told VALUES (?)", (plugin,)).rowcount
            ]
    except PlainhookError as error:  # The plugins share the folder, and each says so when used.
        log.info("%s", error)
        return
    if news:
        context.agent_host.tell(" ".join(news))
