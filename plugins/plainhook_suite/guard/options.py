"""The options of `guard`, and the gates that they define."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, Self

import attrs

from plainhook_suite.guard.danger import danger_in
from plainhook_suite.guard.recipes import RECIPES, Recipe

_TOOL_ALIASES = {"bash": "shell", "apply_patch": "patch", "multiedit": "edit"}


@attrs.frozen(kw_only=True)
class Gate:
    """One entry of the `hooks` option: a command, and the calls that trigger it."""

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
        """`debounceMs` in seconds, held within its bounds."""
        return min(max(self.debounce_ms, 50), 60_000) / 1000

    @property
    def timeout(self) -> float:
        """`timeoutMs` in seconds, held within its bounds."""
        return min(max(self.timeout_ms, 100), 300_000) / 1000

    @property
    def max_defer(self) -> float:
        """`maxDeferMs` in seconds, held within its bounds."""
        return min(max(self.max_defer_ms, 1000), 600_000) / 1000

    def watches(self, tool: str, *, writes: bool) -> bool:
        """Whether a tool triggers the gate. Other `writes` count as `edit` and `write`."""
        named = {_TOOL_ALIASES.get(name.lower(), name.lower()) for name in self.tools}
        other_writer = writes and tool not in ("edit", "write")
        return tool.lower() in named or (other_writer and bool(named & {"edit", "write"}))

    def covered(self, files: Iterable[str], root: Path) -> list[str]:
        """Those of `files` that `pathFilter` lets through."""
        if not self.path_filter:
            return list(files)
        from wcmatch import glob

        flags = glob.GLOBSTAR | glob.BRACE | glob.EXTGLOB | glob.NEGATE | glob.NEGATEALL
        flags |= glob.DOTGLOB | glob.MATCHBASE | glob.IGNORECASE
        pattern = self.path_filter
        if pattern.endswith("/") or os.path.isdir(root / pattern):  # noqa: PTH112 (it never raises)
            pattern = pattern.rstrip("/") + "/**"
        matcher = glob.compile(pattern.removeprefix("./"), flags=flags)
        if Path(pattern).is_absolute():
            return [file for file in files if matcher.match((root / file).as_posix())]
        return [file for file in files if matcher.match(file)]


@attrs.frozen(kw_only=True)
class RecipeGate(Gate):
    """A gate whose commands a recipe works out at each run."""

    recipe: Recipe
    needs_marker: bool
    """Whether `auto` chose it, and so it is only for files in a project of its kind."""

    @classmethod
    def of(cls, recipe: Recipe, *, needs_marker: bool) -> Self:
        """The gate that runs a recipe after writes to its kinds of file."""
        return cls(
            name=recipe.name,
            tools=("edit", "write"),
            run=recipe.name,
            path_filter=recipe.path_filter,
            recipe=recipe,
            needs_marker=needs_marker,
        )

    def covered(self, files: Iterable[str], root: Path) -> list[str]:
        """The files in the project that the recipe is for."""
        inside = (file for file in files if not Path(file).is_absolute())
        matching = super().covered(inside, root)
        if not self.needs_marker:
            return matching
        return [file for file in matching if self.recipe.folder_of(root / file, root)]


@attrs.frozen
class FloorOptions:
    """The table form of `floorGuard`: which ways of weakening a check are allowed."""

    allow_skips: bool = False
    allow_suppressions: bool = False
    allow_assertion_removal: bool = False


@attrs.frozen
class GuardOptions:
    """The options of `guard`. See docs/suite/guard.md."""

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

    @property
    def gates(self) -> list[Gate]:
        """The recipes and hooks to run. A hook replaces the recipe of the same name."""
        automatic = [recipe for recipe in RECIPES.values() if self.auto and recipe.automatic]
        recipes = [
            *(RecipeGate.of(recipe, needs_marker=True) for recipe in automatic),
            *(RecipeGate.of(RECIPES[name], needs_marker=False) for name in self.recipes),
        ]
        return list({gate.name: gate for gate in (*recipes, *self.hooks)}.values())

    @property
    def floor(self) -> FloorOptions | None:
        """The options of `floorGuard`, or None if it is off."""
        setting = self.auto if self.floor_guard is None else self.floor_guard
        return FloorOptions() if setting is True else setting or None
