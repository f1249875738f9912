"""The `tsc` and `eslint` recipes. They run the project's own copy, and never download one."""

import json
import os
import re
import shutil
from pathlib import Path
from typing import Any

import attrs

from plainhook_suite.guard.recipes.recipe import Package, Recipe, nearest_program

_TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
_JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs")
_MAX_NAMED_FILES = 100
_IGNORED_FILE = re.compile(r"^(.+)\r?\n\s+0:0\s+warning\s+File ignored", re.MULTILINE)


def _node_program(name: str, folder: Path) -> list[str]:
    path = nearest_program(name, folder, ["node_modules/.bin"])
    if not path:
        return []
    if shutil.which("node"):
        return [path]
    bun = shutil.which("bun")
    return [bun, "x", "--no-install", name] if bun else []


@attrs.frozen
class _Config:
    """A tsconfig file as tsc reads it, with `extends` and `include` worked out."""

    files: list[Path] = attrs.field(factory=list)
    references: list[Path] = attrs.field(factory=list)
    options: dict[str, Any] = attrs.field(factory=dict)

    @property
    def has_own_output_folder(self) -> bool:
        return bool(self.options.keys() & {"outDir", "declarationDir"})


class Tsc(Recipe):
    """Checks types with `tsc` or `vue-tsc`."""

    name = "tsc"
    markers = ("tsconfig.json",)
    suffixes = (*_TYPESCRIPT, ".vue")
    other_triggers = ("tsconfig.*.json", *(f"*{suffix}" for suffix in _JAVASCRIPT))
    installation = "install the project's packages, with typescript among them"
    why_unchecked = "no tsconfig.json includes it"

    def locate(self, folder: Path) -> list[str]:
        """The project's own vue-tsc, or else tsc, which fails on every import of a .vue file."""
        vue = _node_program("vue-tsc", folder)
        is_local = any("node_modules" in Path(word).parts for word in vue)
        return vue if is_local else _node_program("tsc", folder)

    async def run(self, project: Package) -> list[Path]:
        """Check each referenced project, and return the changed sources that none includes."""
        top = project.folder / "tsconfig.json"
        if not top.is_file():
            return project.sources
        configs = await self._with_references(project, top)
        # A change to a library can break the packages that import it, so check those too.
        if (outer := project.runner.root / top.name) != top and outer.is_file():
            whole = await self._with_references(project, outer)
            if top in whole:
                project, configs = attrs.evolve(project, folder=outer.parent), whole
        checked = [file for config in configs.values() for file in config.files]
        if _needs_declarations(configs):
            passed = (await project.check("--build", "--pretty", "false")).passed
            return project.sources_other_than(checked) if passed else []

        # Given a file that only lists references, as Vite's does, tsc checks nothing and passes.
        real = {path: each for path, each in configs.items() if each.files or not each.references}
        runs = [await project.check(*self._arguments(project, *each)) for each in real.items()]
        if not all(run.passed for run in runs):
            return []
        if project.sources_other_than(checked):  # A file also counts if another imports it.
            for path in real:
                listing = await project.query("--project", os.fspath(path), "--listFilesOnly")
                checked += map(Path, listing.output.splitlines())
        return project.sources_other_than(checked)

    def _arguments(self, project: Package, path: Path, config: _Config) -> list[str]:
        arguments = ["--project", os.fspath(path), "--noEmit", "--pretty", "false"]
        if config.options.get("composite") or config.options.get("incremental"):
            # Even with --noEmit, tsc would leave this file among the sources.
            arguments += ["--tsBuildInfoFile", os.fspath(project.runner.cache_file(path))]
        return arguments

    async def _with_references(self, project: Package, top: Path) -> dict[Path, _Config]:
        configs: dict[Path, _Config] = {}
        unread = [top]
        while unread:
            if (path := unread.pop(0)) not in configs:
                configs[path] = await self._read(project, path)
                unread += configs[path].references
        return configs

    async def _read(self, project: Package, path: Path) -> _Config:
        shown = await project.query("--project", os.fspath(path), "--showConfig")
        try:
            # Node may print a warning first.
            settings, _ = json.JSONDecoder().raw_decode(shown.output, shown.output.index("{"))
        except ValueError:
            return _Config()  # The check itself will say what is wrong with the file.

        def located(name: str) -> Path:
            return Path(os.path.normpath(path.parent / name))

        references = [located(each["path"]) for each in settings.get("references", [])]
        return _Config(
            files=[located(name) for name in settings.get("files", [])],
            references=[each / "tsconfig.json" if each.is_dir() else each for each in references],
            options=settings.get("compilerOptions", {}),
        )


def _needs_declarations(configs: dict[Path, _Config]) -> bool:
    """Whether one project's code is checked against .d.ts files that only a build can make."""
    return any(
        config.files and configs[reference].has_own_output_folder
        for config in configs.values()
        for reference in config.references
    )


class Eslint(Recipe):
    """Lints with `eslint`."""

    name = "eslint"
    markers = (
        *(f"eslint.config{suffix}" for suffix in (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")),
        *(f".eslintrc{suffix}" for suffix in ("", ".js", ".cjs", ".json", ".yml", ".yaml")),
    )
    suffixes = (*_JAVASCRIPT, *_TYPESCRIPT, ".vue", ".svelte", ".astro")
    automatic = False
    installation = "install the project's packages, with eslint among them"
    why_unchecked = "ESLint's settings ignore it, or give it no rule"

    def locate(self, folder: Path) -> list[str]:
        """The nearest eslint in a `node_modules`, or else the one on PATH."""
        return _node_program("eslint", folder)

    async def run(self, project: Package) -> list[Path]:
        """Lint the project, and return the changed sources that are ignored or have no rule."""
        # ESLint passes over a file in silence, unless the file is named.
        named = project.sources[-_MAX_NAMED_FILES:]
        linted = await project.check(".", *map(os.fspath, named))
        if not linted.passed:
            return []
        ignored = set(map(Path, _IGNORED_FILE.findall(linted.output)))
        # Settings mostly go by suffix, and each question costs a start of ESLint.
        samples = {file.suffix: file for file in named if file not in ignored}
        ruleless = {end for end, file in samples.items() if not await _has_rules(project, file)}
        return [file for file in named if file in ignored or file.suffix in ruleless]


async def _has_rules(project: Package, file: Path) -> bool:
    shown = await project.query("--print-config", os.fspath(file))
    return not re.search(r'^  "rules": \{\}', shown.output, re.MULTILINE)
