"""Tells the user, once for each project, what the agent can now do."""

import logging

from plainhook import Context, PlainhookError, Store

log = logging.getLogger("plainhook")


def welcome(context: Context, sentence: str) -> None:
    """Announce a plugin on its first run in a project. Call this from its `__init__`."""
    if not context.agent_host.lasting:  # A command or a trial start is not the agent's first run.
        return
    store = Store(context.root, "_welcome")
    store.define("CREATE TABLE told (plugin TEXT PRIMARY KEY)")
    try:
        with store.transaction() as database:
            added = database.execute("INSERT OR IGNORE INTO told VALUES (?)", (context.name,))
            if added.rowcount:
                context.announce(sentence)
    except PlainhookError as error:  # The plugin's own store fails too, and reports it when used.
        log.info("%s", error)
