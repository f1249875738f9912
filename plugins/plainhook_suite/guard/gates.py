"""Decides when gates run, and reports their failures to the model or the user."""

import logging
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from plainhook import AfterTool, BeforeTool, Context, Part
from plainhook_suite.guard.changes import files_of, writes
from plainhook_suite.guard.options import Gate
from plainhook_suite.guard.snapshots import COMMAND_TOOLS, Snapshots
from plainhook_suite.guard.storage import GateState, GateStore, SessionState

if TYPE_CHECKING:
    from asyncio import Lock
    from concurrent.futures import Future

    from plainhook_suite.guard.outcome import GateResult

log = logging.getLogger("plainhook.guard")

_MAX_REMEMBERED_WARNINGS = 50
_REQUEST = "Fix what your changes caused. If a failure was there before, say so and leave it."


class Gates:
    """Runs the gates of all sessions, on the host's own loop so that an abort can end them."""

    def __init__(self, context: Context, gates: list[Gate]) -> None:
        self._context, self._gates = context, gates
        self._injected = [gate for gate in gates if gate.mode == "inject"]
        self._sessions = GateStore(context.store)
        self._snapshots = Snapshots(context)
        self._work: defaultdict[str, set[Future[None]]] = defaultdict(set)
        self._turns: dict[str, Lock] = {}
        self._watches: dict[str, object] = {}

    @property
    def max_wait(self) -> float:
        """The seconds that a hook may take: it can wait for one run and then make another."""
        return 2 * sum(gate.timeout + 3 for gate in self._gates)

    def before_tool(self, event: BeforeTool) -> None:
        """Take a snapshot of the project before a command whose writes would trigger a gate."""
        watched = any(self._watches_tool(gate, event.tool, wrote=True) for gate in self._gates)
        if watched and event.tool in COMMAND_TOOLS:
            self._snapshots.take(event)

    def after_tool(self, event: AfterTool) -> Awaitable[None] | None:
        """Queue the `inject` gates that a call triggers. Await the result to run `append` ones."""
        if not self._gates:
            return None
        if event.tool in COMMAND_TOOLS:  # A command that fails may have written files first.
            touched = self._snapshots.finish(event)
            wrote = bool(touched)
        else:
            touched = [] if event.failed else files_of(event, self._context)
            # Some tools write only their own state.
            wrote = bool(touched) and writes(self._context, event.tool)
        if event.failed and not wrote:
            return None
        session_id = event.session_id
        triggered = self._triggered(event.tool, touched or [""], wrote=wrote)
        if self._mark_due(session_id, triggered):
            self.watch(session_id)
        appended = {gate: files for gate, files in triggered.items() if gate.mode == "append"}
        # With no timer, the next tool call is the only chance to notice that `maxDeferMs` is up.
        overdue = not self._context.agent_host.lasting and any(
            self._deadline(gate, entry) <= time.time() for gate, entry in self._due(session_id)
        )
        if appended or overdue:
            return self._wait(session_id, partial(self._after, event, appended, overdue))
        return None

    def at_idle(self, session_id: str) -> Awaitable[None] | None:
        """Await the result to run the queued gates at the end of a turn."""
        written_late = self._snapshots.finish_all(session_id)
        if not self._injected:
            return None
        self._mark_due(session_id, self._triggered("shell", written_late, wrote=True))
        return self._wait(session_id, partial(self._finish, session_id))

    def watch(self, session_id: str) -> None:
        """Start a timer that runs the queued gates even if the session's turn does not end."""
        if self._context.agent_host.lasting and self._due(session_id):
            latest = self._watches[session_id] = object()
            self._start(session_id, partial(self._watch, session_id, latest))

    def stop(self, session_id: str) -> None:
        """Cancel a stopped turn's gates, so that nothing wakes it. They stay queued."""
        for work in list(self._work.pop(session_id, ())):
            work.cancel()
        self.renew_rounds(session_id)

    def renew_rounds(self, session_id: str) -> None:
        """Reset the count of rounds that `maxRounds` limits."""
        if self._injected:
            with self._sessions.open(session_id) as state:
                state.rounds = 0

    def _watches_tool(self, gate: Gate, tool: str, *, wrote: bool) -> bool:
        return gate.watches(tool, writes=wrote) or self._context.tool_name(tool) in gate.tools

    def _triggered(self, tool: str, files: list[str], *, wrote: bool) -> dict[Gate, dict[str, str]]:
        """The gates that a call sets off, each with its files and the tool that changed them."""
        watching = [gate for gate in self._gates if self._watches_tool(gate, tool, wrote=wrote)]
        covered = {gate: gate.covered(files, self._context.root) for gate in watching}
        return {gate: dict.fromkeys(own, tool) for gate, own in covered.items() if own}

    def _mark_due(self, session_id: str, triggered: dict[Gate, dict[str, str]]) -> bool:
        """Note what the gates in `inject` mode have to check, and say whether there is any."""
        injected = {gate: files for gate, files in triggered.items() if gate.mode == "inject"}
        if not injected:
            return False
        with self._sessions.open(session_id) as state:
            for gate, files in injected.items():
                entry = state.gates[gate.name]
                entry.files = {f: t for f, t in entry.files.items() if f not in files} | files
                entry.last = time.time()
                entry.first = entry.first or entry.last
        return True

    def _due(self, session_id: str) -> list[tuple[Gate, GateState]]:
        if not self._injected:
            return []
        with self._sessions.open(session_id) as state:
            entries = [(gate, state.gates.get(gate.name)) for gate in self._injected]
        return [(gate, entry) for gate, entry in entries if entry and entry.first]

    def _deadline(self, gate: Gate, entry: GateState, *, busy: bool = True) -> float:
        latest = entry.first + gate.max_defer
        return latest if busy else min(latest, entry.last + gate.debounce)

    def _start(self, session_id: str, work: Callable[[], Awaitable[None]]) -> "Future[None]":
        async def logged() -> None:
            try:
                await work()
            except Exception as error:
                log.error("a gate could not be run: %s", error, exc_info=error)

        started, running = self._context.spawn(logged()), self._work[session_id]
        running.add(started)
        started.add_done_callback(running.discard)
        return started

    async def _wait(self, session_id: str, work: Callable[[], Awaitable[None]]) -> None:
        import asyncio

        started = self._start(session_id, work)
        try:
            await asyncio.wait([asyncio.wrap_future(started)])  # Being stopped is no failure.
        finally:
            started.cancel()

    async def _watch(self, session_id: str, this: object) -> None:
        import asyncio

        def deadline(gate: Gate, entry: GateState) -> float:
            return self._deadline(gate, entry, busy=self._context.sessions.busy(session_id))

        while self._watches.get(session_id) is this and (due := self._due(session_id)):
            await asyncio.sleep(min(deadline(*each) for each in due) - time.time())
            await self._inject(session_id, lambda *each: deadline(*each) <= time.time())

    async def _after(
        self, event: AfterTool, appended: dict[Gate, dict[str, str]], overdue: bool
    ) -> None:
        for gate, files in appended.items():
            outcome = await self._check(event.session_id, gate, files)
            if outcome is None:
                continue
            with self._sessions.open(event.session_id) as state:
                entry = state.gates[gate.name]
                known, entry.told = entry.told == outcome.fingerprint, outcome.fingerprint
            if known and outcome.failed:
                self._append(event, f"{outcome.headline} The output is the same as before.")
            elif outcome.failed or (outcome.passed and gate.on_success == "notify"):
                self._append(event, outcome.report)
        if overdue:
            await self._inject(event.session_id, lambda *each: self._deadline(*each) <= time.time())

    def _append(self, event: AfterTool, text: str) -> None:
        if event.failed:
            event.error.message += f"\n\n{text}"
        else:
            event.result.content.append(Part("text", text))

    async def _finish(self, session_id: str) -> None:
        with self._sessions.open(session_id) as state:
            rounds = state.rounds
        await self._inject(session_id, lambda *_: True)
        with self._sessions.open(session_id) as state:
            if state.rounds == rounds:  # Nothing was posted, so the turn is over.
                state.rounds = 0

    async def _inject(self, session_id: str, is_ready: Callable[[Gate, GateState], bool]) -> None:
        """Run the gates that are due and `is_ready`, and post their failures as one message."""
        import asyncio

        async with self._turns.setdefault(session_id, asyncio.Lock()):
            runs = [(gate, entry) for gate, entry in self._due(session_id) if is_ready(gate, entry)]
            outcomes = [await self._check(session_id, gate, entry.files) for gate, entry in runs]
            with self._sessions.open(session_id) as state:
                for (gate, seen), outcome in zip(runs, outcomes, strict=True):
                    entry = state.gates[gate.name]
                    if entry.last != seen.last:  # It was edited again during the run.
                        entry.first = time.time()
                    elif outcome and outcome.failed:
                        entry.first = 0
                    else:
                        del state.gates[gate.name]
                self._report(session_id, state, [o for o in outcomes if o and o.failed])

    def _report(self, session_id: str, state: SessionState, failures: list["GateResult"]) -> None:
        unseen = [each for each in failures if each.fingerprint != state.gates[each.gate.name].told]
        if unseen and state.rounds < self._context.options.max_rounds:
            state.rounds += 1
            for each in unseen:
                state.gates[each.gate.name].told = each.fingerprint
            self._context.post(session_id, "\n\n".join([*(n.report for n in unseen), _REQUEST]))
            return
        for each in failures:
            why = "maxRounds is reached" if each in unseen else "it has seen this failure already"
            log.warning("%s The model is not sent back to it, since %s.", each.headline, why)

    async def _check(
        self, session_id: str, gate: Gate, files: dict[str, str]
    ) -> "GateResult | None":
        """Run a gate. None if it could not start, which is for the user to fix, not the model."""
        from plainhook_suite.guard.outcome import check

        try:
            outcome = await check(self._context, gate, files)
        except (OSError, ValueError) as error:
            log.warning("the gate %a could not start: %s", gate.name, error)
            return None
        if outcome.gaps:
            self._warn_once(session_id, outcome.gaps)
        if outcome.passed and gate.on_success == "notify":
            self._context.agent_host.tell(outcome.headline)
        return outcome

    def _warn_once(self, session_id: str, warnings: list[str]) -> None:
        with self._sessions.open(session_id) as state:
            new = [warning for warning in warnings if warning not in state.warned]
            state.warned = [*state.warned, *new][-_MAX_REMEMBERED_WARNINGS:]
        for warning in new:
            log.warning("%s", warning)
