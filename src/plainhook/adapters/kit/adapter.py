"""Attaches an agent framework to a `Host`."""

import atexit
import logging
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakSet

import attrs

from plainhook import AgentHost, Host, OptionsError
from plainhook.adapters.kit.paths import FrameworkHost
from plainhook.adapters.kit.tool_mapping import ToolMap, ToolMappings

log = logging.getLogger("plainhook")

Options = Mapping[str, Any] | Host | None
"""An adapter's first argument: a table of options, or a ready `Host`."""
Root = str | os.PathLike[str] | None
"""The project's directory. None means the current one."""

_built_here: WeakSet[Host] = WeakSet()


class Adapter:
    """One framework's attachment to a host. It serves any number of sessions.

    The host is built from `options`. A ready `Host` is used as it is, and stays its owner's to
    close. `tools` maps the user's own file and shell tools, over the option of that name. `traits`
    are the fields of `AgentHost` in which this framework differs from a bare host.
    """

    def __init__(
        self,
        name: str,
        options: Options = None,
        root: Root = None,
        tools: ToolMap | None = None,
        **traits: bool,
    ) -> None:
        if isinstance(options, Mapping) and "tools" in options:
            options = dict(options)
            self.tools = ToolMappings(options.pop("tools"), tools)
        else:
            self.tools = ToolMappings(tools)
        self.elsewhere: set[str] = set()
        """Paths that a tool has read although they are not on this disk."""
        self.shown_crlf: set[str] = set()
        """Paths that a tool has read without translating their line ends."""
        self.transcripts: dict[str, Any] = {}
        """For `send_transcript`: the latest sessions' last requests, and what became of them."""
        if not isinstance(options, Host):
            self.host = Host(options, root=root, agent_host=FrameworkHost(name, **traits))
            _built_here.add(self.host)
            return
        self.host = options
        if root is not None and Path(root).resolve() != self.host.root:
            raise OptionsError(f"root is {root}, but the Host has {self.host.root}; give only one")
        if type(self.host.agent_host) is AgentHost:  # A subclass has rules of its own to keep.
            self.host.agent_host = FrameworkHost(**attrs.asdict(self.host.agent_host))
            self.host.agent_host.name = name
        for trait, value in traits.items():
            setattr(self.host.agent_host, trait, value)


@cache
def warn_once(message: str) -> None:
    """Log a warning, unless this process has logged the same one."""
    log.warning("%s", message)


def report_clash(name: str) -> None:
    """Warn, once, that a plugin's tool is withheld because the agent has one of that name."""
    warn_once(f"the tool {name!r} is withheld: the agent has one of that name; see toolNames")


@atexit.register
def _close_hosts() -> None:
    for host in list(_built_here):
        host.close()
