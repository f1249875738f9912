"""A small creature beside the prompt, which reacts to what the session is doing."""

from functools import partial
from typing import TYPE_CHECKING

from plainhook import Sprite, View, hookimpl

if TYPE_CHECKING:
    from plainhook_suite.buddy.storage import CompanionStore


class Buddy:
    """The `buddy` plugin. Every command hook builds it, so nothing loads until a terminal asks."""

    @hookimpl
    def register_views(self) -> list[View]:
        """Offer the commands that pet the companion and change its species."""
        return [
            View("oc-buddy", "Pet your buddy", self._pet, aliases=["buddy"]),
            View("oc-buddy-switch", "Choose a buddy", self._choices, aliases=["buddy-switch"]),
            View("oc-buddy-cycle", "Next buddy", self._cycle, aliases=["buddy-cycle"]),
        ]

    @hookimpl
    def terminal_sprite(self) -> Sprite:
        """Draw the companion, which hatches if there is none yet."""
        from plainhook_suite.buddy.poses import sprite

        return sprite(_store().companion())

    def _pet(self) -> str:
        companion = _store().pet()
        times = "once" if companion.pets == 1 else f"{companion.pets:,} times"
        return f"{companion}\nHatched on {companion.hatched}, petted {times}."

    def _choices(self) -> list[View]:
        from plainhook_suite.buddy.species import SPECIES

        now = _store().companion()
        titles = {name: name.title() for name in SPECIES}
        titles[now.species] += " (now)"
        return [
            *(View(name, title, partial(self._become, name)) for name, title in titles.items()),
            View("hatch", f"Hatch a new egg, and say goodbye to {now.name}", self._hatch),
        ]

    def _become(self, species: str) -> str:
        return f"Meet {_store().become(species)}."

    def _cycle(self) -> str:
        return f"Meet {_store().cycle()}."

    def _hatch(self) -> str:
        return f"Out of the egg comes {_store().hatch()}!"


def _store() -> "CompanionStore":
    from plainhook_suite.buddy.storage import CompanionStore

    return CompanionStore()
