"""The drawings. Each has a creature at rest and, beside it, in motion. `E` stands for an eye."""

import attrs

WIDTH = 13


@attrs.frozen
class Species:
    """A kind of creature: its sound and its drawing."""

    call: str
    """What it says when it is petted."""
    drawing: str

    def lines(self, moving: bool, eyes: str) -> list[str]:
        """The drawing's three lines, at rest or `moving`, with two characters for `eyes`."""
        start = WIDTH + 3 if moving else 0
        rows = [row[start : start + WIDTH] for row in self.drawing.strip("\n").split("\n")]
        body = "\n".join(row.ljust(WIDTH) for row in rows)
        return body.replace("E", eyes[0], 1).replace("E", eyes[1], 1).split("\n")


_AXOLOTL = r"""
 \\.---.//       ~\.---./~
 =( EuE )=       ~( EuE )~
   (u-u)~~         (u-u)_~
"""
_CAT = r"""
   /\_/\           /\_/\
 =( EwE )= )     =( EwE )=(
   (m_m)__/        (m_m)___)
"""
_CRAB = r"""
(\/) E E (\/)   (||) E E (||)
  \_(_u_)_/       \_(_u_)_/
   //   \\         /|   |\
"""
_DRAGON = r"""
   /)___(\         /)___(\
 ^\( E E )/^     v-( E E )-v
    (v"v)~~>        (v"v)_/>
"""
_FROG = r"""
   (E)_(E)         (E)_(E)
  ( \___/ )       (  (_)  )
  _/\   /\_       _/\   /\_
"""
_GHOST = r"""
    .-"-.           .-"-.
  ,( E E ),       \( E E )/
   |/\/\/|         |\/\/\|
"""
_MUSHROOM = r"""
   .-o-O-.         .-o-O-. *
  (_O___o_)     . (_O___o_)
    (E.E)           (E.E)
"""
_OCTOPUS = r"""
    .---.           .---.
   ( E.E )         ( E.E )
  _/(/|\)\_       \_)(|)(_/
"""
_OWL = r"""
   ,\___/,         ,\___/,
   ((EvE))        \((EvE))/
 ---"---"--<     ---"---"--<
"""
_ROBOT = r"""
    __!__           __*__
  ,[ E_E ],       '[ E_E ]'
    d===b           d===b
"""
_SNAIL = r"""
 E E  .--.      E E   .--.
  \| ( (@ )      \|  ( (@ )
  (___`--'_>     (____`--'_>
"""
_WHALE = r"""
 .--.--.  \_/    .-`:'-.  _,_
( E_E   \_//    ( E_E   \_//
~-~-~-~-~-~-~   -~-~-~-~-~-~-
"""

SPECIES = {
    "axolotl": Species("blub!", _AXOLOTL),
    "cat": Species("prrr", _CAT),
    "crab": Species("snip snip", _CRAB),
    "dragon": Species("rawr", _DRAGON),
    "frog": Species("ribbit", _FROG),
    "ghost": Species("boo!", _GHOST),
    "mushroom": Species("poof", _MUSHROOM),
    "octopus": Species("eight hugs", _OCTOPUS),
    "owl": Species("hoo hoo", _OWL),
    "robot": Species("beep boop", _ROBOT),
    "snail": Species("wheee", _SNAIL),
    "whale": Species("awooo", _WHALE),
}
