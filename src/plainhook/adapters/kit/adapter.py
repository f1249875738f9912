"""What every adapter is built from: a host, and the names of the framework's tools."""

import atexit
import logging
import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakSet

import attrs

from plainhook._agent_host import AgentHost
from plainhook.adapters.kit.paths import FrameworkHost
from plainhook.adapters.kit.tool_mapping import ToolMap, Vocabulary
from plainhook.errors import OptionsError
from plainhook.host import Host

log = logging.getLogger("plainhook")

Options = Mapping[str, Any] | Host | None
Root = str | os.PathLike[str] | None

_built_here: WeakSet[Host] = WeakSet()


class Bridge:
    """Builds a host from `options`, or attaches to a ready one, which stays its owner's to close.

    `traits` are the fields of `AgentHost` in which this framework differs from a bare host.
    """

    def __init__(
        self, name: str, options: Options, root: Root, tools: ToolMap | None, **traits: bool
    ) -> None:
        self.vocabulary = Vocabulary(tools)
        self.elsewhere: set[str] = set()
        """Paths that a tool has read although they are not on this disk."""
        self.shown_crlf: set[str] = set()
        """Paths that a tool has read without translating their line ends."""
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
def report_clash(name: str) -> None:
    """Say, once, that a plugin's tool gives way to one of the agent's own."""
    log.warning("the tool %r is withheld: the agent has one of that name; see toolNames", name)


@atexit.register
def _close_hosts() -> None:
    for host in list(_built_here):
        host.close()
