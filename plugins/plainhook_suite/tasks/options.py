"""The options of `tasks`."""

import attrs

from plainhook_suite._shared.schemas import require_positive


@attrs.frozen
class TaskOptions:
    """The options of `tasks`. See docs/suite/tasks.md."""

    kill_on_exit: bool = True
    stall_detection: bool = True
    stall_threshold_ms: float = 45_000
    stall_check_interval_ms: float = 5_000
    tmux: bool = False
    tmux_target: str = ""
    sanitize_env: bool = True
    env_allowlist: tuple[str, ...] = ()
    max_tasks: int = 100

    def __attrs_post_init__(self) -> None:
        require_positive(
            stallThresholdMs=self.stall_threshold_ms,
            stallCheckIntervalMs=self.stall_check_interval_ms,
            maxTasks=self.max_tasks,
        )
