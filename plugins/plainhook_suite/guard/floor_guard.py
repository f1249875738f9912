"""Refuses changes that get past a check by weakening it."""

from collections import Counter
from collections.abc import Iterable

from plainhook import AfterTool, BeforeTool, Context, Refused
from plainhook_suite.guard.changes import (
    TextChange,
    changes_in_diff,
    changes_of,
    listed_files,
    writes,
)
from plainhook_suite.guard.options import FloorOptions
from plainhook_suite.guard.storage import GateStore
from plainhook_suite.guard.test_markers import TestMarkers

_MAX_PLANS = 64


class FloorGuard:
    """Compares each change's skips, suppressions and assertions before and after."""

    def __init__(self, context: Context, options: FloorOptions) -> None:
        self._context, self._options = context, options
        self._sessions = GateStore(context.store)

    def check(self, event: BeforeTool) -> None:
        """Raise `Refused` if a call weakens a check, or applies a plan that does."""
        faults = self._faults(changes_of(event, self._context))
        plan = event.input.get("planId")
        if isinstance(plan, str) and writes(self._context, event.tool):
            with self._sessions.open(event.session_id) as state:
                faults = state.plans.get(plan, "")
        if faults:
            raise Refused(
                f"floorGuard refused this change, and no file was touched.\n{faults}\n"
                "If the user asked for exactly this, tell them which floorGuard option allows it."
            )

    def note_plan(self, event: AfterTool) -> None:
        """Judge a preview now, since the tool that applies its plan is given only the id."""
        plan = event.result.metadata.get("planId")
        if not isinstance(plan, str) or writes(self._context, event.tool):
            return
        diffs = [(each["file"], str(each.get("patch", ""))) for each in listed_files(event)]
        changes = (change for each in diffs for change in changes_in_diff(self._context, *each))
        if faults := self._faults(changes):
            with self._sessions.open(event.session_id) as state:
                state.plans = dict([*state.plans.items(), (plan, faults)][-_MAX_PLANS:])

    def _faults(self, changes: Iterable[TextChange]) -> str:
        """How the changes weaken checks, or "". Summed over files, so that tests can move."""
        before, after = TestMarkers(), TestMarkers()
        for change in changes:
            before.count(change.file, change.before)
            after.count(change.file, change.after)
        faults = []
        if not self._options.allow_skips and (added := _gained(before.skips, after.skips)):
            faults.append(f"It skips a test: {added}. Make the test pass instead (allowSkips).")
        added = _gained(before.suppressions, after.suppressions)
        if added and not self._options.allow_suppressions:
            faults.append(f"It silences a check: {added}. Fix the cause (allowSuppressions).")
        dropped = _gained(after.strict_settings, before.strict_settings)
        if dropped and not added and not self._options.allow_suppressions:
            faults.append(f"It loosens a check: {dropped} is gone. Keep it (allowSuppressions).")
        lost = before.assertions - after.assertions
        count = before.assertions.total() - after.assertions.total()
        if count > 0 and not self._options.allow_assertion_removal:
            noun = "assertion" if count == 1 else "assertions"
            faults.append(
                f"It removes {count} {noun} from {', '.join(lost)}. Fix the "
                "code, or put a right assertion in the place of each (allowAssertionRemoval)."
            )
        return "\n".join(faults)


def _gained(before: Counter[tuple[str, str]], after: Counter[tuple[str, str]]) -> str:
    net = Counter(mark for _, mark in after.elements())
    net.subtract(mark for _, mark in before.elements())
    return ", ".join(f"`{mark}` in {file}" for file, mark in after - before if net[mark] > 0)
