"""Previewed rewrites, held in memory until they are applied, expire or are crowded out."""

import secrets
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import attrs

from plainhook_ast.errors import AstError
from plainhook_ast.worktree import SourceFile

MAX_BYTES = 64 * 1024 * 1024
_MAX_PLANS = 32


@attrs.frozen
class PlannedFile:
    """One file of a plan: as it was read, as it will be written, and the diff."""

    before: SourceFile
    after: bytes = attrs.field(repr=False)
    diff: str = attrs.field(default="", repr=False)


@attrs.frozen
class Plan:
    """A previewed rewrite, which only the session that made it may apply."""

    id: str
    session_id: str
    expires_at: float
    changes: tuple[PlannedFile, ...]

    @property
    def size(self) -> int:
        """The bytes of file content that the plan keeps in memory."""
        return sum(len(change.before.data) + len(change.after) for change in self.changes)


class Plans:
    """The plans of one worktree, least recently used first."""

    def __init__(self, lifetime: float) -> None:
        self._lifetime = lifetime
        self._plans: dict[str, Plan] = {}
        self._lock = threading.RLock()

    def add(self, session_id: str, changes: Sequence[PlannedFile]) -> Plan:
        """Keep a new plan, and drop the oldest if there is no room. Raises if it is too large."""
        plan = Plan(secrets.token_hex(16), session_id, time.time() + self._lifetime, tuple(changes))
        if plan.size > MAX_BYTES:
            raise AstError("LIMIT_EXCEEDED", "the plan is larger than 64 MiB; narrow the scope")
        self._keep(plan)
        return plan

    def get(self, plan_id: str, session_id: str) -> Plan:
        """A session's plan. Raises `AstError` if it is unknown, expired or another session's."""
        with self._lock:
            if (plan := self._plans.get(plan_id)) is None:
                reason = "there is no such plan; it may have been applied already. Preview again."
                raise AstError("PLAN_NOT_FOUND", reason)
            if plan.session_id != session_id:
                raise AstError("PLAN_OWNER_MISMATCH", "the plan belongs to another session")
            if time.time() >= plan.expires_at:
                raise AstError("PLAN_EXPIRED", "the plan has expired. Preview again.")
            self._keep(plan)
            return plan

    @contextmanager
    def claim(self, plan_id: str, session_id: str) -> Iterator[Plan]:
        """Take a plan out. It goes back if the block fails with no file replaced."""
        with self._lock:
            plan = self._plans.pop(self.get(plan_id, session_id).id)
        try:
            yield plan
        except AstError as error:
            if error.code != "COMMIT_PARTIAL":
                self._keep(plan)
            raise

    def _keep(self, plan: Plan) -> None:
        with self._lock:
            plans = self._plans
            plans.pop(plan.id, None)
            plans[plan.id] = plan
            while len(plans) > _MAX_PLANS or sum(p.size for p in plans.values()) > MAX_BYTES:
                del plans[next(iter(plans))]
