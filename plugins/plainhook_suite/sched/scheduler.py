"""Posts the prompts that are due. Any number of processes may do so at once.

One claims a run, queues its prompt, and only then stores the next run. If it is killed on the way,
the claim lapses and the run is taken again. A prompt that was queued already is not queued twice.
"""

import logging
import time

from plainhook import Context
from plainhook_suite.sched import timing
from plainhook_suite.sched.storage import Schedule, ScheduleStore

log = logging.getLogger("plainhook")

POLL_SECONDS = 1.0
_HEAD_START_SECONDS = 2
_STARTING_SECONDS = 30
_CLAIM_SECONDS = _STARTING_SECONDS + 10
_MAX_FAILURES = 5


class Scheduler:
    """Runs a project's schedules in this process."""

    def __init__(self, context: Context, schedules: ScheduleStore) -> None:
        self._context, self._schedules, self._sessions = context, schedules, context.sessions
        self.open_here: set[str] = set()
        """Sessions that have run in this process. No other knows whether they are busy."""

    async def watch(self) -> None:
        """Poll for due runs forever. A timer would miss other processes' writes, and sleep."""
        import asyncio

        fault = ""
        while True:
            await asyncio.sleep(POLL_SECONDS)
            try:
                for schedule in self.active():
                    # The rest are for `catch_up`, or a turn that is starting would count as busy.
                    if schedule.wakes or schedule.session_id in self.open_here:
                        await self._run_if_due(schedule)
                fault = ""
            except Exception as error:
                if fault != str(error):
                    log.error("schedules cannot run for now: %s", error)
                fault = str(error)

    def active(self) -> list[Schedule]:
        """The schedules that this agent host runs. Keeps the project loaded if there are any."""
        host = self._context.agent_host
        active = [
            each
            for each in self._schedules.all()
            if each.next_run is not None and each.wakes == host.can_wake
            if not (each.wakes and each.session_id) or host.reaches(each.session_id)
        ]
        host.keep_loaded(bool(active), self._context.name)
        return active

    def catch_up(self, session_id: str) -> None:
        """Post a session's due prompts as its run starts, where it cannot be woken."""
        for schedule in self.active():
            if schedule.session_id == session_id and (claimed := self._claim(schedule)):
                self._post(claimed, session_id, when_idle=False)

    def remove(self, schedule_id: str) -> bool:
        """Delete a schedule and its waiting prompt. False if there is no such schedule."""
        if schedule := self._schedules.remove(schedule_id):
            self._sessions.withdraw(schedule.key)
            self.active()
        return schedule is not None

    async def _run_if_due(self, schedule: Schedule) -> None:
        if schedule.delivery and self._follow_delivery(schedule):
            return
        session_id = schedule.last_session or schedule.session_id
        wait = 0 if session_id in self.open_here else _HEAD_START_SECONDS
        if not (claimed := self._claim(schedule, wait)):
            return
        starts_session = schedule.wakes and schedule.target == "new-session"
        busy = self._sessions.busy(schedule.last_session if starts_session else session_id)
        if busy and self._context.options.skip_if_busy:
            log.info("schedule %s was skipped, since its session is busy", schedule.id)
            self._release(claimed, delivery=schedule.delivery)
            return
        if schedule.delivery == "failed":
            self._sessions.withdraw(schedule.key)
        if starts_session and not self._sessions.waiting(schedule.key):
            try:
                session_id = await self._start_session(schedule)
            except Exception as error:
                log.warning("schedule %s could not start a session: %s", schedule.id, error)
                if released := self._release(claimed, delivery=""):
                    self._count_failure(released, delivery="")
                return
        self._post(claimed, session_id, when_idle=schedule.wakes or busy)

    def _claim(self, schedule: Schedule, wait: float = 0) -> Schedule | None:
        assert schedule.next_run is not None
        now, due, when = time.time(), schedule.next_run, timing.parse(schedule.spec)
        if isinstance(when, timing.Interval) and due > when.next(now):  # The clock was set back.
            self._schedules.compare_and_set(schedule, next_run=when.next(now))
        if now < due + wait or abs(now - schedule.claimed) < _CLAIM_SECONDS:
            return None
        return self._schedules.compare_and_set(schedule, claimed=now, delivery="")

    def _release(self, schedule: Schedule, **changes: str) -> Schedule | None:
        """End a claim by storing the next run. Runs that were missed become one."""
        assert schedule.next_run is not None
        # Every run is a moment late, which must not add up.
        on_time = schedule.claimed - schedule.next_run < timing.MIN_SECONDS
        ran = schedule.next_run if on_time else schedule.claimed
        next_run = timing.parse(schedule.spec).next(ran)
        return self._schedules.compare_and_set(schedule, next_run=next_run, claimed=0, **changes)

    async def _start_session(self, schedule: Schedule) -> str:
        import asyncio

        async with asyncio.timeout(_STARTING_SECONDS):
            try:
                return await self._sessions.create(schedule.key, like=schedule.session_id)
            except Exception:
                # The first session may be deleted. The default agent could be allowed more.
                if not schedule.last_session:
                    raise
                return await self._sessions.create(schedule.key, like=schedule.last_session)

    def _post(self, schedule: Schedule, session_id: str, *, when_idle: bool) -> None:
        text = f"[schedule {schedule.id} fired]\n{schedule.prompt}"
        run = f"{schedule.key}@{schedule.next_run}"
        self._context.post(session_id, text, key=schedule.key, when_idle=when_idle, once=run)
        noted = self._release(schedule, last_session=session_id, delivery="posted")
        if not noted and all(each.id != schedule.id for each in self._schedules.all()):
            self._sessions.withdraw(schedule.key)

    def _follow_delivery(self, schedule: Schedule) -> bool:
        """Note what has become of the latest prompt, and say whether there was news."""
        post = self._sessions.waiting(schedule.key)
        if post is None:
            self._schedules.compare_and_set(schedule, delivery="", failures=0)
        elif post.failures and schedule.delivery == "posted":
            self._count_failure(schedule, delivery="failed")
        else:
            return False
        return True

    def _count_failure(self, schedule: Schedule, delivery: str) -> None:
        failures = schedule.failures + 1
        counted = self._schedules.compare_and_set(schedule, failures=failures, delivery=delivery)
        if counted and failures >= _MAX_FAILURES and self.remove(schedule.id):
            log.info("the prompt of schedule %s was %a", schedule.id, schedule.prompt)
            message = "schedule %s (%s) was removed after %d failed deliveries; create it anew"
            log.warning(message, schedule.id, schedule.spec, _MAX_FAILURES)
