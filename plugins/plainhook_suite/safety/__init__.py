"""Refuses commands that lose work for good. It prevents accidents, and is no sandbox."""

import re
import shlex
from collections.abc import Iterator

import attrs

from plainhook import BeforeTool, Context, Finding, Refused, Trigger, hookimpl
from plainhook_suite._shared import shell
from plainhook_suite.safety import losses
from plainhook_suite.safety.git_calls import expanded_commands, git_calls
from plainhook_suite.safety.places import CommandPlace
from plainhook_suite.safety.removals import REMOVERS
from plainhook_suite.safety.rules import RULES, Risk, broken_by

_MAX_QUOTE_LENGTH = 120
_KEEP_THE_WORKTREE = (
    "It deletes work that is nowhere else. Merge or push that, or keep the worktree."
)


@attrs.frozen
class CustomPattern:
    """One entry of `customPatterns`: a regex for commands to refuse."""

    name: str
    pattern: str
    reason: str = "The user has ruled this command out."

    def __attrs_post_init__(self) -> None:
        try:
            if re.search(self.pattern, ""):
                raise ValueError(f"the pattern of {self.name!r} matches an empty command")
        except (re.error, OverflowError) as error:
            raise ValueError(f"the pattern of {self.name!r} is not valid: {error}") from None


class Safety:
    """The `safety` plugin."""

    order = 990
    protects = ("shell", "task_run")
    project_options = ()

    @attrs.frozen
    class Options:
        """The options of `safety`. See docs/suite/safety.md."""

        block_destructive_git: bool = True
        allow_force_push: bool = False
        allow_stash_drop: bool = False
        custom_patterns: tuple[CustomPattern, ...] = ()
        allow: tuple[str, ...] = ()

        def __attrs_post_init__(self) -> None:
            rules = [*RULES, *(custom.name for custom in self.custom_patterns)]
            for name in self.allow:
                if name not in rules:
                    raise ValueError(f"allow names {name!r}, but the rules are {', '.join(rules)}")

        def allows(self, rule: str) -> bool:
            """Whether the user has lifted a rule."""
            switches = {"force-push": self.allow_force_push, "stash-destroy": self.allow_stash_drop}
            return rule in self.allow or switches.get(rule, False)

    def __init__(self, context: Context) -> None:
        self._context = context
        self._options: Safety.Options = context.options

    @hookimpl
    def register_triggers(self) -> list[Trigger]:
        runners = [tool.name for tool in self._context.tools if tool.effect == "command"]
        return [Trigger("tool_execute_before", tools=(*self.protects, *runners, "ExitWorktree"))]

    @hookimpl
    def tool_execute_before(self, event: BeforeTool) -> None:
        """Refuse a call that breaks a rule, with each reason and a way forward."""
        objections = {
            rule: f"Refused by the safety rule {rule}: {_brief(culprit)}\n{reason}"
            for rule, culprit, reason in self._violations(event)
            if not self._options.allows(rule)
        }
        if objections:
            closing = "No part of the command was run. If it is really needed, ask the user."
            raise Refused("\n".join([*objections.values(), closing]))

    @hookimpl
    def doctor_check(self) -> Iterator[Finding]:
        """Check that git is installed."""
        yield Finding.for_program("safety", "git")

    def _violations(self, event: BeforeTool) -> Iterator[tuple[str, str, str]]:
        """Each rule that a call breaks, with the command at fault and the reason."""
        text = event.input.get("command")
        if isinstance(text, list):  # A program and its arguments.
            text = shlex.join(map(str, text))
        runners = [tool.name for tool in self._context.tools if tool.effect == "command"]
        if event.tool in (*self.protects, *runners) and isinstance(text, str):
            yield from self._in_shell(text, self._place_of(event))
        elif event.tool == "ExitWorktree" and event.input.get("discard_changes"):  # Claude Code's.
            risk = Risk("discard-all-worktree", True, losses.by_leaving_worktree)
            removes = self._options.block_destructive_git and event.input.get("action") != "keep"
            if removes and risk.is_real(self._place_of(event)):
                yield risk.rule, event.tool, _KEEP_THE_WORKTREE

    def _place_of(self, event: BeforeTool) -> CommandPlace:
        if not self._context.agent_host.local_files:
            return CommandPlace()
        folder = event.input.get("workdir") or event.input.get("cwd") or "."
        return CommandPlace((self._context.root,), is_current=True).within(str(folder))

    def _in_shell(self, text: str, start: CommandPlace) -> Iterator[tuple[str, str, str]]:
        script, root = shell.read(text), self._context.root
        if self._options.block_destructive_git:
            commands = [*expanded_commands(text, script, start)]
            for call in git_calls(text, script, commands):
                for rule in broken_by(call, root):
                    yield rule, str(call), RULES[rule]
            for command, words, place in commands:
                if broken_by_program := REMOVERS.get(command.program):
                    for rule in broken_by_program(words, place, root):
                        yield rule, command.text, RULES[rule]
        for custom in self._options.custom_patterns:
            for form in (*(" ".join(command.words) for command in script.commands), text):
                if re.search(custom.pattern, form):
                    yield custom.name, form, custom.reason


def _brief(command: str) -> str:
    line = " ".join(command.split())
    return line if len(line) <= _MAX_QUOTE_LENGTH else line[:_MAX_QUOTE_LENGTH] + "..."
