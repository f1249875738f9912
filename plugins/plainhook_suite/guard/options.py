"""The options of `guard`, and the gates that they come to."""

import os
from pathlib import Path
from typing import Literal

import attrs

from plainhook_suite.guard.danger import danger_in

_OLD_NAMES = {"bash": "shell", "apply_patch": "patch", "multiedit": "edit"}


@attrs.frozen(kw_only=True)
class Gate:
    """One of the `hooks`."""

    name: str
    tools: tuple[str, ...]
    run: str
    path_filter: str = ""
    mode: Literal["inject", "append"] = "inject"
    debounce_ms: float = 2000
    timeout_ms: float = 60_000
    max_defer_ms: float = 300_000
    on_success: Literal["silent", "notify"] = "silent"

    def __attrs_post_init__(self) -> None:
        if not (self.name.strip() and self.tools and self.run.strip()):
            raise ValueError("name, tools and run cannot be empty")
        if ".." in self.path_filter.split("/"):
            raise ValueError("pathFilter cannot lead out of the project with '..'")

    @property
    def debounce(self) -> float:
        """This and the next two are in seconds, and held within their bounds."""
        return min(max(self.debounce_ms, 50), 60_000) / 1000

    @property
    def timeout(self) -> float:
        return min(max(self.timeout_ms, 100), 300_000) / 1000

    @property
    def max_defer(self) -> float:
        return min(max(self.max_defer_ms, 1000), 600_000) / 1000

    def watches(self, tool: str, *, writes: bool) -> bool:
        """A tool that `writes` in its own way, such as `patch`, counts as `edit` and `write`."""
        named = {_OLD_NAMES.get(name.lower(), name.lower()) for name in self.tools}
        other_writer = writes and tool not in ("edit", "write")
        return tool.lower() in named or (other_writer and bool(named & {"edit", "write"}))

    def covers(self, file: str, root: Path) -> bool:
        if not self.path_filter:
            return True
        from wcmatch import glob

        flags = glob.GLOBSTAR | glob.BRACE | glob.EXTGLOB | glob.NEGATE | glob.NEGATEALL
        flags |= glob.DOTGLOB | glob.MATCHBASE | glob.IGNORECASE
        pattern = self.path_filter
        if pattern.endswith("/") or os.path.isdir(root / pattern):  # noqa: PTH112 (it never raises)
            pattern = pattern.rstrip("/") + "/**"
        if Path(pattern).is_absolute():
            file = (root / file).as_posix()
        return glob.globmatch(file, pattern.removeprefix("./"), flags=flags)


def _recipe(name: str, path_filter: str, run: str) -> tuple[str, Gate]:
    return name, Gate(name=name, tools=("edit", "write"), path_filter=path_filter, run=run)


def _node_tool(command: str) -> str:
    """Run the project's own copy, once. Unasked, both runners would fetch one from the network."""
    return (
        f"if command -v bun >/dev/null; then bun x --no-install {command}; "
        f"else npx --offline --no-install {command}; fi"
    )


RECIPES = dict(
    [
        _recipe("tsc", "**/*.{ts,tsx}", _node_tool("tsc --noEmit")),
        _recipe("eslint", "**/*.{js,jsx,ts,tsx}", _node_tool("eslint .")),
        _recipe("cargo", "**/*.rs", "cargo check"),
        _recipe("ruff", "**/*.py", "ruff check ."),
        _recipe("go", "**/*.go", "go test ./..."),
    ]
)
_MARKERS = {
    "tsconfig.json": "tsc",
    "Cargo.toml": "cargo",
    "pyproject.toml": "ruff",
    "ruff.toml": "ruff",
    ".ruff.toml": "ruff",
    "go.mod": "go",
}


@attrs.frozen
class FloorOptions:
    allow_skips: bool = False
    allow_suppressions: bool = False
    allow_assertion_removal: bool = False


@attrs.frozen
class GuardOptions:
    hooks: tuple[Gate, ...] = ()
    recipes: tuple[Literal["tsc", "eslint", "cargo", "ruff", "go"], ...] = ()
    auto: bool = False
    edit_recovery: bool | None = None
    floor_guard: bool | FloorOptions | None = None
    max_rounds: int = 3
    env_allowlist: tuple[str, ...] = ()

    def __attrs_post_init__(self) -> None:
        if self.max_rounds < 0:
            raise ValueError("maxRounds cannot be negative")
        names = [hook.name for hook in self.hooks]
        for hook in self.hooks:
            if names.count(hook.name) > 1:
                raise ValueError(f"two hooks are named {hook.name!a}")
            if danger := danger_in(hook.run):
                raise ValueError(f"the hook {hook.name!a} is refused, since it {danger}")

    def gates(self, root: Path) -> list[Gate]:
        """A hook takes the place of the recipe of the same name."""
        found = [name for file, name in _MARKERS.items() if self.auto and (root / file).is_file()]
        recipes = [RECIPES[name] for name in (*self.recipes, *found)]
        return list({gate.name: gate for gate in (*recipes, *self.hooks)}.values())

    @property
    def floor(self) -> FloorOptions | None:
        setting = self.auto if self.floor_guard is None else self.floor_guard
        return FloorOptions() if setting is True else setting or None
