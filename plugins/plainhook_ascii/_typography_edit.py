"""The way to put a curly quote in a file on purpose: an edit that changes nothing else."""

import re

from plainhook import Context
from plainhook_ascii._matching import with_lf

_SHAFTS = re.compile(r"-(?=[->])|(?<=<)-")  # `--`, `->` and `<-` are typed for one character.


def only_typography(context: Context, old: str, new: str) -> bool:
    """Whether `preserve` lets this edit through as it is."""
    if context.options_of("preserve") is None:
        return False
    texts = with_lf(old), with_lf(new)
    rewritten = [context.rewrite(text, "file") for text in texts]
    by_table = ["".join(context.substitutions.get(c, c) for c in text) for text in texts]
    return any(_SHAFTS.sub("", a) == _SHAFTS.sub("", b) for a, b in (rewritten, by_table))
