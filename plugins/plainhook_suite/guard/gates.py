"""When gates run, and who hears of the outcome."""

import logging
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from plainhook import AfterTool, Context, Part
from plainhook_suite.guard.changes import files_of, writes
from plainhook_suite.guard.ledger import Account, Entry, Ledger
from plainhook_suite.guard.options import Gate

if TYPE_CHECKING:
    from asyncio import Lock
    from concurrent.futures import Future

    from plainhook_suite.guard.running import Outcome

log = logging.getLogger("plainhook.guard")

_REQUEST = "Mend what your changes caused. If a failure was there before, say so and leave it."


class Gates:
    """All runs are on the host's own loop, so that the user's abort can end them."""

    def __init__(self, context: Context, gates: list[Gate]) -> None:
        self._context, self._gates = context, gates
        self._injected = [gate for gate in gates if gate.mode == "inject"]
        self._ledger = Ledger(context.store)
        self._work: defaultdict[str, set[Future[None]]] = defaultdict(set)
        self._turns: dict[str, Lock] = {}
        self._watches: dict[str, object] = {}

    @property
    def longest_wait(self) -> float:
        """The seconds that a hook may take: it can wait for one run and then make another."""
        return 2 * sum(gate.timeout + 3 for gate in self._gates)

    def after_tool(self, event: AfterTool) -> Awaitable[None] | None:
        if not self._gates:
            return None
        session_id, triggered = event.session_id, self._triggered(event)
        if injected := {gate: files for gate, files in triggered.items() if gate.mode == "inject"}:
            with self._ledger.open(session_id) as account:
                for gate, files in injected.items():
                    entry = account.gates[gate.name]
                    entry.files = {f: t for f, t in entry.files.items() if f not in files} | files
                    entry.last = time.time()
                    entry.first = entry.first or entry.last
            self.watch(session_id)
        appended = {gate: files for gate, files in triggered.items() if gate not in injected}
        # With no timer, the next tool call is the only chance to notice that `maxDeferMs` is up.
        overdue = not self._context.agent_host.lasting and any(
            self._deadline(gate, entry) <= time.time() for gate, entry in self._due(session_id)
        )
        if appended or overdue:
            return self._wait(session_id, partial(self._after, event, appended, overdue))
        return None

    def at_idle(self, session_id: str) -> Awaitable[None] | None:
        return self._wait(session_id, partial(self._finish, session_id)) if self._injected else None

    def watch(self, session_id: str) -> None:
        """Run the gates that are due even if the session's turn does not end."""
        if self._context.agent_host.lasting and self._due(session_id):
            latest = self._watches[session_id] = object()
            self._start(session_id, partial(self._watch, session_id, latest))

    def stop(self, session_id: str) -> None:
        """The turn was cut short, so nothing may wake it. What is due waits for the next one."""
        for work in list(self._work.pop(session_id, ())):
            work.cancel()
        self.renew_rounds(session_id)

    def renew_rounds(self, session_id: str) -> None:
        if self._injected:
            with self._ledger.open(session_id) as account:
                account.rounds = 0

    def _triggered(self, event: AfterTool) -> dict[Gate, dict[str, str]]:
        root, offered = self._context.root, self._context.tool_name(event.tool)
        touched = files_of(event, root)
        writer = bool(touched) and writes(self._context, event.tool)  # Some write only their state.
        triggered = {}
        for gate in self._gates:
            if gate.watches(event.tool, writes=writer) or offered in gate.tools:
                files = [f for f in touched or [""] if gate.covers(f, root)]
                triggered[gate] = dict.fromkeys(files, event.tool)
        return {gate: files for gate, files in triggered.items() if files}

    def _due(self, session_id: str) -> list[tuple[Gate, Entry]]:
        if not self._injected:
            return []
        with self._ledger.open(session_id) as account:
            entries = [(gate, account.gates.get(gate.name)) for gate in self._injected]
        return [(gate, entry) for gate, entry in entries if entry and entry.first]

    def _deadline(self, gate: Gate, entry: Entry, *, busy: bool = True) -> float:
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

        def deadline(gate: Gate, entry: Entry) -> float:
            return self._deadline(gate, entry, busy=self._context.sessions.busy(session_id))

        while self._watches.get(session_id) is this and (due := self._due(session_id)):
            await asyncio.sleep(min(deadline(*each) for each in due) - time.time())
            await self._inject(session_id, lambda *each: deadline(*each) <= time.time())

    async def _after(
        self, event: AfterTool, appended: dict[Gate, dict[str, str]], overdue: bool
    ) -> None:
        for gate, files in appended.items():
            outcome = await self._check(gate, files)
            if outcome is None:
                continue
            with self._ledger.open(event.session_id) as account:
                entry = account.gates[gate.name]
                known, entry.told = entry.told == outcome.fingerprint, outcome.fingerprint
            if outcome.passed and gate.on_success == "silent":
                continue
            text = outcome.report
            if known and not outcome.passed:
                text = f"{outcome.headline} The output is the same as before."
            # The result passes have run by now.
            event.result.content.append(Part("text", self._context.rewrite(text, "result")))
        if overdue:
            await self._inject(event.session_id, lambda *each: self._deadline(*each) <= time.time())

    async def _finish(self, session_id: str) -> None:
        with self._ledger.open(session_id) as account:
            rounds = account.rounds
        await self._inject(session_id, lambda *_: True)
        with self._ledger.open(session_id) as account:
            if account.rounds == rounds:  # Nothing was posted, so the turn is over.
                account.rounds = 0

    async def _inject(self, session_id: str, ripe: Callable[[Gate, Entry], bool]) -> None:
        """Run the gates that are due and `ripe`, and post their failures as one message."""
        import asyncio

        async with self._turns.setdefault(session_id, asyncio.Lock()):
            runs = [(gate, entry) for gate, entry in self._due(session_id) if ripe(gate, entry)]
            outcomes = [await self._check(gate, entry.files) for gate, entry in runs]
            with self._ledger.open(session_id) as account:
                for (gate, seen), outcome in zip(runs, outcomes, strict=True):
                    entry = account.gates[gate.name]
                    if entry.last != seen.last:  # It was edited again during the run.
                        entry.first = time.time()
                    elif outcome and not outcome.passed:
                        entry.first = 0
                    else:
                        del account.gates[gate.name]
                self._report(session_id, account, [o for o in outcomes if o and not o.passed])

    def _report(self, session_id: str, account: Account, failures: list["Outcome"]) -> None:
        news = [each for each in failures if each.fingerprint != account.gates[each.gate.name].told]
        if news and account.rounds < self._context.options.max_rounds:
            account.rounds += 1
            for each in news:
                account.gates[each.gate.name].told = each.fingerprint
            self._context.post(session_id, "\n\n".join([*(n.report for n in news), _REQUEST]))
            return
        for each in failures:
            why = "maxRounds is reached" if each in news else "it has seen this failure already"
            log.warning("%s The model is not sent back to it, since %s.", each.headline, why)

    async def _check(self, gate: Gate, files: dict[str, str]) -> "Outcome | None":
        """None if the gate could not run, which is for the user to mend and not the model."""
        from plainhook_suite.guard.running import check

        try:
            outcome = await check(self._context, gate, files)
        except (OSError, ValueError) as error:
            log.warning("the gate %a could not start: %s", gate.name, error)
            return None
        if outcome.not_installed:
            log.warning("the recipe %a is skipped: put its program on PATH", gate.name)
            return None
        if outcome.passed and gate.on_success == "notify":
            self._context.agent_host.tell(outcome.headline)
        return outcome
