"""Every hook that a plugin can implement.

Implementations run in plugin order: by `order`, then by name. One that raises is logged and
skipped, and its changes are dropped. A hook that takes an `event` changes it in place, and may be
async unless it says otherwise. The `register_*` hooks run once for each `Host`.
"""

from collections.abc import Iterable, Mapping

import pluggy

from plainhook._text.passes import RewritePass
from plainhook._text.read_view import ReadView
from plainhook._tools.types import Tool
from plainhook._ui.catalog import Agent, Command, Skill
from plainhook._ui.finding import Finding
from plainhook._ui.terminal import Sprite, View
from plainhook.events import (
    AfterTool,
    BeforeTool,
    BusEvent,
    ContextShown,
    Idle,
    ModelRequest,
    PermissionCheck,
    ReplyText,
    Retry,
)
from plainhook.files.leftovers import Leftovers
from plainhook.files.review import FileReview

hookspec = pluggy.HookspecMarker("plainhook")
hookimpl = pluggy.HookimplMarker("plainhook")


@hookspec
def register_substitutions() -> Mapping[str, str | None]:
    """Return a table from single non-ASCII characters to printable ASCII.

    All tables are fused into one step, and on the same character the later plugin wins. A
    character that is mapped to itself is kept, by the passes too. `None` only withdraws an earlier
    plugin's value.

        @hookimpl
        def register_substitutions():
            return {"\\N{EURO SIGN}": "EUR"}
    """


@hookspec
def register_passes() -> Iterable[RewritePass]:
    """Return pattern replacements, which run line by line after the tables.

    @hookimpl
    def register_passes():
        return [RewritePass("terse", r"\\bin order to\\b", "to")]
    """


@hookspec
def register_tools() -> Iterable[Tool]:
    """Return tools for the model. Every agent host offers them.

    @hookimpl
    def register_tools():
        schema = {"type": "object"}
        return [Tool("today", "The date.", schema, lambda _: str(date.today()), effect="read")]
    """


@hookspec
def register_agents() -> Iterable[Agent]:
    """Return agents for an agent host that has them. A user's own of the same name wins."""


@hookspec
def register_skills() -> Iterable[Skill]:
    """Return skills, likewise."""


@hookspec
def register_commands() -> Iterable[Command]:
    """Return slash commands, likewise."""


@hookspec
def register_views() -> Iterable[View]:
    """Return slash commands for a terminal UI, which cost no model turn.

    Of two with one name, the later plugin's wins.

        @hookimpl
        def register_views():
            return [View("today", "The date", lambda: str(date.today()))]
    """


@hookspec
def doctor_check() -> Iterable[Finding]:
    """Check what the plugin needs from this machine, such as a program or a folder. Not async.

    Only `plainhook doctor` fires it, once for each set of options that an agent host really uses,
    so a check may take a second or two. It must change nothing. A `Finding` with a remedy is a
    fault, and so is an exception.

        @hookimpl
        def doctor_check():
            yield Finding.for_program("spelling", "aspell")
            if not WORD_LIST.is_file():
                yield Finding("spelling", f"{WORD_LIST} is missing", "create that file")
    """


@hookspec
def terminal_sprite() -> Sprite | None:
    """Return what to draw beside the prompt. The last plugin's wins. Not async.

    It fires when a terminal UI attaches, and after each view.
    """


@hookspec
def review_file_change(event: FileReview) -> None:
    """Veto replacements that are proposed for a file. Not async.

    It fires from `Context.review` while any replacement is left, and again if a later plugin
    vetoes some. If it raises, nothing is substituted in that file.

        @hookimpl
        def review_file_change(event):
            if event.change.path.suffix == ".snap":
                event.veto(event.replacements, "snapshots are compared byte for byte")
    """


@hookspec
def spare_user_text(event: Leftovers) -> None:
    """Say which of the non-ASCII characters left in a change are the user's own. Not async.

    It fires after the vetoes and before `review_leftovers`, and only if a plugin implements that
    hook. A veto says that text cannot be substituted; `event.spare` says that it must not be
    escaped or refused either. `event.positions` also has characters that no table covers.

        @hookimpl
        def spare_user_text(event):
            if event.change.path.name == "AUTHORS":
                event.spare(event.positions)
    """


@hookspec
def review_leftovers(event: Leftovers) -> None:
    """Escape or refuse the non-ASCII characters that are left and are not the user's. Not async.

    It fires once in a `Context.review`, if there are any such characters. A refusal stops the tool
    call, and is a finding for `plainhook check`. If the hook raises, all that is left is refused.

        @hookimpl
        def review_leftovers(event):
            if event.change.path.suffix == ".rtf":
                codes = {at: ord(event.change.after[at]) for at in event.positions}
                latin = {at: code for at, code in codes.items() if code < 256}
                event.escape(Replacement(at, at + 1, rf"\\u{n}?") for at, n in latin.items())
                event.refuse(event.positions, "use Latin-1 only")
    """


@hookspec
def file_change_reviewed(event: FileReview) -> None:
    """Learn what became of a change, once no plugin has more to veto. Not async.

    It fires at the end of every `Context.review`. Do not veto here: nobody is asked again.
    """


@hookspec
def read_view(event: ReadView) -> None:
    """Say how the text of `event.path` is shown to the model. Not async.

    It fires from `Context.read_view`. A plugin that rewrites file text in tool results sets
    `event.rewrite`, so that other plugins can work out what the model is quoting.
    """


@hookspec
def review_reply(event: FileReview) -> None:
    """Veto replacements that are proposed for the assistant's text, read as Markdown. Not async.

    It fires from `Context.review_reply`, as `review_file_change` does for a file. Decide by the
    text alone: a message must come out the same in every request.
    """


@hookspec
def session_context(event: ModelRequest) -> None:
    """Fires before each model request of the agent loop, with the whole transcript.

    Give the same result for a message every time: prompt caches and signed reasoning need it.
    """


@hookspec
def session_compaction(event: ModelRequest) -> None:
    """Fires before the request that summarises a session."""


@hookspec
def session_generate(event: ModelRequest) -> None:
    """Fires before a one-off request that is made on a session's transcript."""


@hookspec
def session_title(event: ModelRequest) -> None:
    """Fires before the request that names a session."""


@hookspec
def context_shown(event: ContextShown) -> None:
    """Fires for text that reaches the model in an agent host with no `session_context`. Not async.

    In Claude Code that is the user's prompt, each file that the prompt attaches, and each
    instruction file. It only informs: a change to `event.text` has no effect.
    """


@hookspec
def tool_execute_before(event: BeforeTool) -> None:
    """Fires before a tool runs. Change `event.input`, or raise `Refused` to stop the call.

    The transcript keeps the input that the model sent.

        @hookimpl
        def tool_execute_before(event):
            if event.tool == "read" and event.input.get("path") == ".env":
                raise Refused("Read .env.example instead.")
    """


@hookspec
def tool_execute_after(event: AfterTool) -> None:
    """Fires after a tool has run or failed, but not after a refusal.

    Changes to `event.result.content` and `event.error.message` are stored and replayed.
    """


@hookspec
def reply_text(event: ReplyText) -> None:
    """Fires for the assistant's text as it streams, before it is shown and stored. Not async.

    It does not fire for a reply that the application has constrained with a schema.
    """


@hookspec
def session_idle(event: Idle) -> None:
    """Fires just before a session goes idle, but not after a failure or an abort.

    The session waits for it, and goes on if a message is posted. Bound your own loops.
    """


@hookspec
def session_retry(event: Retry) -> None:
    """Fires when a model request has failed. Set `event.decision` to overrule the agent host."""


@hookspec
def permission_evaluate(event: PermissionCheck) -> None:
    """Fires unless a rule has already denied. Set `effect` to `deny`, with a `message`."""


@hookspec
def session_event(event: BusEvent) -> None:
    """Fires for each event of this project's sessions, in order. It may lag behind other hooks."""
