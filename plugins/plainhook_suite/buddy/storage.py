"""The user's one companion, which is the same in every project."""

import random
from collections.abc import Callable
from datetime import date
from pathlib import Path

import attrs

from plainhook import Store
from plainhook_suite.buddy.species import SPECIES

_ODDS = {"common": 60, "uncommon": 25, "rare": 12, "legendary": 3}
_NAMES = (
    "Ampersand Backtick Biscuit Bracket Caret Clover Colon Comma Crumpet Dash Dot Dumpling Glyph "
    "Hyphen Kern Mochi Nibble Noodle Pebble Pica Pickle Pilcrow Pip Serif Slash Sprout Tilde Waffle"
)
_SCHEMA = """
CREATE TABLE companion (
    name TEXT NOT NULL, species TEXT NOT NULL, rarity TEXT NOT NULL, hatched TEXT NOT NULL,
    pets INTEGER NOT NULL
)
"""


@attrs.frozen
class Companion:
    """The user's creature. `hatched` is an ISO date, and `pets` counts the times it was petted."""

    name: str
    species: str
    rarity: str
    hatched: str
    pets: int = 0

    def __str__(self) -> str:
        return f"{self.name} the {self.rarity} {self.species}"


class CompanionStore:
    """Each method returns the companion as it then is, and hatches one if there is none."""

    def __init__(self) -> None:
        self._store = Store(Path.home(), "buddy")
        self._store.define(_SCHEMA)

    def companion(self) -> Companion:
        """Return the companion unchanged."""
        return self._change(lambda now: now)

    def pet(self) -> Companion:
        """Count one more petting."""
        return self._change(lambda now: attrs.evolve(now, pets=now.pets + 1))

    def become(self, species: str) -> Companion:
        """Change the species, and keep the name and rarity."""
        return self._change(lambda now: attrs.evolve(now, species=species))

    def cycle(self) -> Companion:
        """Change to the next species."""
        names = list(SPECIES)
        following = dict(zip(names, [*names[1:], names[0]], strict=True))
        return self._change(lambda now: attrs.evolve(now, species=following[now.species]))

    def hatch(self) -> Companion:
        """Replace the companion with a random new one."""
        return self._change(lambda _: _hatchling())

    def _change(self, change: Callable[[Companion], Companion]) -> Companion:
        with self._store.transaction() as database:
            row = database.execute("SELECT * FROM companion").fetchone()
            old = Companion(*row) if row else None
            if (new := change(old or _hatchling())) != old:
                database.execute("DELETE FROM companion")
                database.execute("INSERT INTO companion VALUES (?,?,?,?,?)", attrs.astuple(new))
        return new


def _hatchling() -> Companion:
    (rarity,) = random.choices(list(_ODDS), list(_ODDS.values()))
    name, species = random.choice(_NAMES.split()), random.choice(list(SPECIES))
    return Companion(name, species, rarity, date.today().isoformat())
