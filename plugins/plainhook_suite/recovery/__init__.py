"""Gets a session past a provider's error: it retries, and repairs a request that was at fault."""

import logging
import time
from collections import Counter, defaultdict
from typing import TYPE_CHECKING, Any

import attrs

from plainhook import BusEvent, Context, ModelRequest, Retry, hookimpl
from plainhook_suite.recovery.errors import Kind, backoff_ms, classify
from plainhook_suite.recovery.repair import Repairer

if TYPE_CHECKING:
    from concurrent.futures import Future

log = logging.getLogger("plainhook.recovery")

_MAX_WAIT_MS = 15 * 60_000


@attrs.define
class _Attempts:
    repairer: Repairer = attrs.field(factory=Repairer)
    recoveries: list[float] = attrs.field(factory=list)
    """When we recovered it, within the last `cooldownMs`."""
    asked: Kind | None = None
    """The last error in this turn that the agent host has asked about retrying."""
    host_retries: Counter[Kind | None] = attrs.field(factory=Counter, eq=False)
    """How often the agent host has retried the current request by itself, for each error."""
    resumed: int = 0
    """How many turns in a row have failed and been started again."""
    resuming: "Future[None] | None" = None


class Recovery:
    """The `recovery` plugin."""

    order = 750  # After the plugins that shape the transcript, to repair their faults too.

    @attrs.frozen
    class Options:
        """The options of `recovery`. See docs/suite/recovery.md."""

        max_attempts: int = 3
        cooldown_ms: float = 60_000
        auto_resume: bool = True

        def __attrs_post_init__(self) -> None:
            if min(self.max_attempts, self.cooldown_ms) < 0:
                raise ValueError("maxAttempts and cooldownMs cannot be negative")

    def __init__(self, context: Context) -> None:
        self._context = context
        self._options: Recovery.Options = context.options
        self._sessions: defaultdict[str, _Attempts] = defaultdict(_Attempts)

    @hookimpl
    def session_context(self, event: ModelRequest) -> None:
        """Repair the transcript of an outgoing request."""
        self._sessions.get(event.session_id, _Attempts()).repairer.repair(event)

    @hookimpl
    def session_compaction(self, event: ModelRequest) -> None:
        """Repair the transcript that is sent to be summarised."""
        self.session_context(event)

    @hookimpl
    def session_retry(self, event: Retry) -> None:
        """Ask for a retry that the agent host would not make, if the error can be cured."""
        session, error = self._sessions[event.session_id], event.error.to_json()
        kind = session.asked = classify(error)
        retries_so_far = max(0, event.attempt - 2)
        if retries_so_far == 0:
            session.host_retries.clear()
        if event.decision.get("retry"):  # The agent host's own retries are never cut short.
            session.host_retries[kind] += 1
            if kind:
                session.repairer.note_error(kind, error)
        elif kind:
            # An outage that the agent host sat out does not use up the attempts at another error.
            other_errors = session.host_retries.total() - session.host_retries[kind]
            attempt = max(0, retries_so_far - other_errors) + 1
            if delay := self._allow(session, kind, error, attempt):
                event.decision = {"retry": True, "delay": delay}

    @hookimpl
    def session_event(self, event: BusEvent) -> None:
        """Restart a turn that has failed, and reset the counts when one ends otherwise."""
        if not (event.type.startswith("session.execution.") or event.type == "session.deleted"):
            return
        session = self._sessions[event.session_id]
        if session.resuming:  # The user has taken over.
            session.resuming.cancel()
            session.resuming = None
        if event.type == "session.execution.failed":
            if self._context.agent_host.can_wake:
                self._resume(event.session_id, event.data.get("error") or {})
            session.asked = None
        elif event.type != "session.execution.started":
            session.asked, session.resumed = None, 0
        if event.type == "session.deleted" or session == _Attempts():
            del self._sessions[event.session_id]

    def _resume(self, session_id: str, error: dict[str, Any]) -> None:
        """Start a turn again that failed with no chance of a retry."""
        session, kind = self._sessions[session_id], classify(error)
        if kind is None or kind == session.asked:
            return
        if not (delay := self._allow(session, kind, error, session.resumed + 1)):
            return

        async def later() -> None:
            import asyncio

            await asyncio.sleep(delay / 1000)
            text = f"[recovery] The last request failed ({kind}). Go on from where you stopped."
            self._context.post(session_id, text, key=f"recovery:{session_id}")

        session.resumed += 1
        session.resuming = self._context.spawn(later())

    def _allow(self, session: _Attempts, kind: Kind, error: dict[str, Any], attempt: int) -> int:
        """The milliseconds to wait before this attempt, or 0 if it is not to be made."""
        options, now, delay = self._options, time.monotonic(), backoff_ms(kind, error, attempt)
        session.repairer.note_error(kind, error)
        session.recoveries = [t for t in session.recoveries if now - t < options.cooldown_ms / 1000]
        if not options.auto_resume:
            reason = "autoResume is off"
        elif max(attempt, len(session.recoveries) + 1) > options.max_attempts:
            reason = f"its {options.max_attempts} attempts are used up"
        elif delay > _MAX_WAIT_MS:
            reason = f"the provider asks for a pause of {delay // 60_000} minutes"
        else:
            session.recoveries.append(now)
            log.info("recovering from a %s error in %d ms", kind, delay)
            return delay
        log.warning("the session is not recovered from a %s error, since %s", kind, reason)
        return 0
