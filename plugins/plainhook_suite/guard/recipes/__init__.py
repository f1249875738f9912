"""Ready-made gates. Each knows where its program is, and which files a run really checked."""

from plainhook_suite.guard.recipes.cargo import Cargo
from plainhook_suite.guard.recipes.go import Go
from plainhook_suite.guard.recipes.node import Eslint, Tsc
from plainhook_suite.guard.recipes.recipe import Package, Recipe
from plainhook_suite.guard.recipes.ruff import Ruff

__all__ = ["RECIPES", "Package", "Recipe"]

RECIPES: dict[str, Recipe] = {each.name: each for each in (Tsc(), Eslint(), Cargo(), Ruff(), Go())}
