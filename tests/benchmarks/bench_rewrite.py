"""The substitution step on 1 MB texts, beside `str.translate`, anyascii and a regex in Node."""

import json
import random
import subprocess
import sys
import tracemalloc
from pathlib import Path

from anyascii import anyascii
from harness import Figure, beside, command, race

from plainhook import Host

SIZE = 1_000_000
NODE = """
const { table, text } = JSON.parse(require("fs").readFileSync(0, "utf8"))
const values = new Map(Object.entries(table))
const pattern = new RegExp([...values.keys()].join("|"), "gu")
let best = Infinity
for (let round = 0; round < 7; round++) {
  const started = performance.now()
  Buffer.byteLength(text.replace(pattern, (character) => values.get(character)).at(-1))
  best = Math.min(best, performance.now() - started)
}
console.log(best / 1000)
"""


def fill(piece, size=SIZE):
    """`size` bytes of UTF-8, or a little more, from a function of a seeded generator."""
    generator, pieces = random.Random(1), []
    while size > 0:
        pieces.append(piece(generator))
        size -= len(pieces[-1].encode())
    return "".join(pieces)


def word(generator, typographic=0.03):
    plain = generator.choice(
        ["the", "file", "returns", "a", "value", "when", "parsing", "fails.\n"]
    )
    forms = ["\u201c{}\u201d", "{}\u2019s", "{} \u2014", "{}\u2026", "{} \u2192", "\u2022 {}"]
    return (generator.choice(forms) if generator.random() < typographic else "{}").format(
        plain
    ) + " "


def box(generator):
    rule = "\u2500" * 20
    row = f"\u2502 {generator.random():<18.6f} \u2502 {'passed':<18} \u2502\n"
    return f"\u250c{rule}\u252c{rule}\u2510\n{row * 3}\u2514{rule}\u2534{rule}\u2518\n"


def cjk(generator):
    sentence = "".join(chr(generator.randrange(0x4E00, 0x6000)) for _ in range(30))
    return f"\u201c{sentence}\u201d\u3002\n" if generator.random() < 0.2 else f"{sentence}\u3002"


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def beside_peers(host, table, name, text, over_translate, over_node):
    translation = str.maketrans(table)
    assert host.rewrite(text) == text.translate(translation)
    ours, translate, any_ascii = race(
        lambda: host.rewrite(text), lambda: text.translate(translation), lambda: anyascii(text)
    )
    given = json.dumps({"table": table, "text": text}).encode()
    node = float(subprocess.check_output(["node", "-e", NODE], input=given))
    yield Figure(f"{name}: speed beside `str.translate`", translate / ours, ">=", over_translate)
    yield Figure(f"{name}: speed beside a Node regex", node / ours, ">=", over_node)
    yield Figure(f"{name}: speed beside `anyascii`", any_ascii / ours, ">=", 1)


def measure():
    host = Host({"readable": False})
    characters = map(chr, range(128, 0x20000))
    table = {each: new for each in characters if (new := host.rewrite(each)) != each}
    keys, prose = list(table), fill(word)
    yield from beside_peers(host, table, "prose", prose, 15, 1)
    translation, default = str.maketrans(table), Host()
    ours, translate = race(lambda: default.rewrite(prose), lambda: prose.translate(translation))
    yield Figure("prose, default options: time beside `str.translate`", ours / translate, "<=", 0.1)
    yield from beside_peers(host, table, "box drawing", fill(box), 15, 1)
    yield from beside_peers(host, table, "CJK", fill(cjk), 8, 0.8)
    yield from beside_peers(host, table, "all characters", fill(lambda g: g.choice(keys)), 0.9, 1)

    plain = fill(lambda generator: word(generator, 0))
    large, small = race(lambda: host.rewrite(plain), lambda: host.rewrite("a"), rounds=1000)
    yield Figure("ASCII: time for 1 MB beside one character", large / small, "<", 2)

    tenfold = prose * 10
    large, small = race(lambda: host.rewrite(tenfold), lambda: host.rewrite(prose))
    yield Figure("ten times the prose: time", large / small, "<", 15)
    large, small = (peak_bytes(lambda text=text: host.rewrite(text)) for text in (tenfold, prose))
    yield Figure("ten times the prose: memory", large / small, "<", 12)

    script = Path(sys.executable).with_name("plainhook")
    (start,) = beside(
        command(sys.executable, "-c", "import pluggy, attrs"),
        command(script, "rewrite", stdin="a \u2014 b\n".encode()),
        rounds=60,
    )
    yield Figure("`plainhook rewrite`: time beside importing pluggy and attrs", start, "<", 3)
