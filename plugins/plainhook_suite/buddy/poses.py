"""Animates a companion: its eyes, its moves and what it says."""

from plainhook import Sprite
from plainhook_suite.buddy.species import SPECIES
from plainhook_suite.buddy.storage import Companion

# Each can be read on both a dark and a light background.
_COLORS = {"common": "#8f9aa6", "uncommon": "#3fa65c", "rare": "#4a90e2", "legendary": "#d9960a"}


def sprite(companion: Companion) -> Sprite:
    """The companion's frames for each state of the session and each command."""
    species = SPECIES[companion.species]

    def frame(eyes: str, words: str = "", *, moving: bool = False) -> str:
        # On the middle line, where the prompt has neither its placeholder nor the model's name.
        bubble = words and f"( {words} )> "
        margins = (" " * len(bubble), bubble, " " * len(bubble))
        return "\n".join(map(str.__add__, margins, species.lines(moving, eyes)))

    def wiggle(eyes: str, words: str = "") -> list[str]:
        return [frame(eyes, words, moving=True), frame(eyes, words)]

    rest = [frame("oo")] * 6
    greeting = wiggle("^^", f"I'm {companion.name}") * 4
    poses = {
        "idle": [*rest, frame("--"), *rest, *wiggle("oo") * 2],
        "busy": [*wiggle("<<"), *wiggle(">>")],
        "done": wiggle("^^", "all done!") * 5,
        "error": [frame("xx", "oh no")] * 4 + [frame(";;", "oh no")] * 6,
        "permission": wiggle("OO", "may we?"),
        "question": [frame("oO", "your call")] * 2 + [frame("Oo", "your call")] * 2,
        "sleep": [frame("--", snore) for snore in ("z  ", "zZ ", "zZz") for _ in range(3)],
        "oc-buddy": wiggle("^^", f"{species.call} <3") * 4,
        "oc-buddy-switch": greeting,
        "oc-buddy-cycle": greeting,
    }
    return Sprite(poses, color=_COLORS[companion.rarity])
