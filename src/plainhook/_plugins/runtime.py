"""The running parts of one `Host`, which its plugins reach through their `Context`."""

import inspect
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from plainhook._agent_host import AgentHost
from plainhook._faults import report_fault
from plainhook._plugins.manager import Manager
from plainhook._sessions.loop import Background
from plainhook._sessions.sessions import Sessions
from plainhook._text.passes import RewritePass, Surface
from plainhook._text.read_view import ReadView, Rewrite
from plainhook._text.rewriter import Rewriter, TooManyReplacements
from plainhook._text.table import checked_table
from plainhook._tools.permission import PermissionCallback
from plainhook._tools.toolbox import Toolbox, ToolOptions
from plainhook._tools.types import Tool
from plainhook.errors import PluginError
from plainhook.files.leftovers import settle_leftovers
from plainhook.files.pending import PendingCalls
from plainhook.files.review import FileChange, FileReview, run_vetoes
from plainhook.files.text import Workspace

MAX_REVIEWED_REPLACEMENTS = 25_000
"""The vetoes need time and memory for each one, and more could outlast a hook's timeout."""
_TOO_EARLY = "the {} are not ready while plugins start; use them in an event hook or a tool"


class Runtime:
    """`Host` is the face that it shows to callers, and `Context` the face for plugins."""

    def __init__(
        self,
        root: Path,
        agent_host: AgentHost,
        permission: PermissionCallback | None,
        plugin_options: dict[str, Any],
    ) -> None:
        self.root = root
        self.agent_host = agent_host
        self.permission = permission
        self.plugin_options = plugin_options
        self.substitutions: dict[str, str] = {}
        self.manager = Manager()
        self.background = Background()
        self.sessions = Sessions(root, lambda: self.agent_host, self.background)
        self.rewritten: Counter[str] = Counter()
        self.closers: list[tuple[str, Callable[[], object]]] = []
        """What to call on closing, each with the name of the plugin that asked."""
        self.for_file: Callable[[Path], Runtime] = lambda path: self
        """The runtime whose plugins review a file. Another, if the file has its own options."""
        self.announcements: list[str] = []
        """The sentences to show the user once every plugin is built."""
        self.pending_calls = PendingCalls()

    @cached_property
    def toolbox(self) -> Toolbox:
        """The plugins' tools. `start` sets it."""
        raise PluginError(_TOO_EARLY.format("tools"))

    @cached_property
    def rewriter(self) -> Rewriter:
        """The plugins' tables and passes. `start` sets it."""
        raise PluginError(_TOO_EARLY.format("tables and passes"))

    @property
    def workspace(self) -> Workspace:
        """The files of the call that is in the hooks."""
        return Workspace(self.root, self.agent_host.local_files)

    def start(self, tool_options: ToolOptions) -> None:
        """Collect the plugins' tools, tables and passes. Call it once every plugin is built."""
        self.toolbox = Toolbox(self.manager.records("register_tools", Tool), tool_options)
        for _, table in self.manager.collect("register_substitutions", checked_table):
            fused = {**self.substitutions, **table}
            self.substitutions = {key: value for key, value in fused.items() if value is not None}
        passes = self.manager.records("register_passes", RewritePass)
        self.rewriter = Rewriter(self.substitutions, passes)
        runners = [tool.name for tool in self.toolbox.registered if tool.effect == "command"]
        self.manager.read_running_info(runners)
        if self.announcements:
            self.agent_host.tell(" ".join(self.announcements))

    def review_file(self, change: FileChange) -> FileReview:
        """Review a file's new text, and tell the plugins the outcome."""
        return self.for_file(change.path)._review_file(change)

    def _review_file(self, change: FileChange) -> FileReview:
        review = self.review(change, "file", "review_file_change")
        is_skipped = change.existing and review.unexamined  # `check` reports the whole file.
        if self.manager.implementations("review_leftovers") and not is_skipped:
            settle_leftovers(
                review, self._hooks("spare_user_text"), self._hooks("review_leftovers")
            )
        self.manager.notify("file_change_reviewed", review)
        return review

    def review(self, change: FileChange, surface: Surface, hook: str) -> FileReview:
        """Propose the replacements of a surface, and let the plugins with `hook` veto some."""
        spans = change.editable if change.substitute else ()
        limit = MAX_REVIEWED_REPLACEMENTS if self._hooks(hook) else None
        try:
            proposed = self.rewriter.replacements(change.after, surface, spans, limit)
        except TooManyReplacements:
            review = FileReview(change, [])
            review.unexamined = f"over {limit:,} characters to replace"
            return review
        review = FileReview(change, proposed)
        for plugin in self.manager.plugins:
            if plugin.fault and hasattr(plugin.target, hook):
                review.veto(review.replacements, f"the {plugin.name} check is not working")
        run_vetoes(review, self._hooks(hook))
        return review

    def _hooks(self, hook: str) -> dict[str, Callable[[object], object]]:
        return {each.plugin: each for each in self.manager.implementations(hook)}

    def read_view(self, path: Path | None) -> Rewrite | None:
        """Ask the plugins how a file is shown to the model."""
        view = ReadView(path and self.root / path)
        self.manager.notify("read_view", view)
        return view.rewrite

    def close(self) -> None:
        """Run the plugins' closers, last first, and then stop the background loop."""
        while self.closers:
            plugin, callback = self.closers.pop()
            try:
                if inspect.isawaitable(outcome := callback()):
                    self.background.spawn(outcome).result()
            except BaseException as error:
                report_fault(plugin, "to close", error)
        self.background.close()
