"""The `ruff` recipe."""

from pathlib import Path

from plainhook_suite.guard.recipes.recipe import Package, Recipe

_ENVIRONMENTS = (".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts", ".pixi/envs/default/bin")


class Ruff(Recipe):
    """Lints Python with `ruff check`."""

    name = "ruff"
    markers = ("pyproject.toml", "ruff.toml", ".ruff.toml")
    suffixes = (".py", ".pyi", ".ipynb")
    program_folders = _ENVIRONMENTS
    installation = "install ruff in the project's .venv, or put it on PATH"
    why_unchecked = "ruff's settings or a .gitignore exclude it"

    async def run(self, project: Package) -> list[Path]:
        """Lint the project, and return the changed sources that ruff excludes."""
        if not (await project.check("check", ".")).passed or not project.sources:
            return []
        listing = await project.query("check", "--show-files", ".")
        names = {source.name for source in project.sources}
        listed = map(Path, listing.output.splitlines())
        return project.sources_other_than(path for path in listed if path.name in names)
