"""`Host.rewrite` on 1 MB of prose, beside `str.translate`."""

import random

from harness import Figure, race

from plainhook import Host

SIZE = 1_000_000
WORDS = ["the", "file", "returns", "a", "value", "when", "parsing", "fails.\n"]
TYPOGRAPHIC = ["\u201c{}\u201d", "{}\u2019s", "{} \u2014", "{}\u2026", "{} \u2192", "\u2022 {}"]


def fill(piece):
    """`SIZE` bytes of UTF-8, or a little more, from a function of a seeded generator."""
    generator, pieces, size = random.Random(1), [], 0
    while size < SIZE:
        pieces.append(piece(generator))
        size += len(pieces[-1].encode())
    return "".join(pieces)


def word(generator):
    """Three words in a hundred have a typographic mark."""
    plain = generator.choice(WORDS)
    form = generator.choice(TYPOGRAPHIC) if generator.random() < 0.03 else "{}"
    return form.format(plain) + " "


def measure():
    host = Host()
    characters = map(chr, range(128, 0x20000))
    table = {ord(each): new for each in characters if (new := host.rewrite(each)) != each}
    text = fill(word)
    assert host.rewrite(text) == text.translate(table)
    ours, peer = race(lambda: host.rewrite(text), lambda: text.translate(table))
    yield Figure("1 MB of prose, default options, beside `str.translate`", ours / peer, "<=", 0.1)
