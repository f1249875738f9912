"""Count the harm done to real files: `python tests/benchmarks/harm.py FOLDER...`.

A simulated agent works on a copy of each file that holds a character of the tables. It writes the
file as new, reads it and writes it back with changes, and edits it from what it read. Every call
goes through `Host.dispatch`. Exit 1 if anything but `blind` misses the target.
"""

import argparse
import random
import re
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack, suppress
from itertools import zip_longest
from pathlib import Path

from parsers import shape

from plainhook import Host, Refused, rewrite

CONTENDERS = {
    "default": {},
    "recommended, stripNonLatin": {"recommended": True, "stripNonLatin": True},
    "blind": {"blind": True},
}
MOST_BYTES = 256 * 1024
BOM = "\ufeff"
# What OpenCode's edit tool takes for ASCII when no exact match is found.
TOLERATED = str.maketrans(
    dict.fromkeys([*range(0x2010, 0x2016), 0x2212], "-")
    | dict.fromkeys(range(0x2018, 0x201C), "'")
    | dict.fromkeys(range(0x201C, 0x2020), '"')
    | dict.fromkeys([0xA0, *range(0x2002, 0x200B), 0x202F, 0x205F, 0x3000], " ")
)


class Tools:
    """OpenCode's `read`, `write` and `edit` on one file, with the hooks around them."""

    def __init__(self, host, name):
        self.host, self.name, self.path = host, str(name), host.root / name
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def read(self):
        """The lines that the model sees."""
        rows = lines(self.path.read_bytes().decode())
        numbered = (f"{number}: {row}" for number, row in enumerate(rows, 1))
        text = "\n".join([f"Read file {self.name}, lines 1-{len(rows)}", *numbered])
        shown = self._after(self._before("read"), text).split("\n")[1:]
        return [row.partition(": ")[2] for row in shown]

    def write(self, content):
        """The file's new text. Nothing is saved, so that each call meets the same file."""
        return self._before("write", content=content)["input"]["content"]

    def edit(self, old, new):
        call = self._before("edit", oldString=old, newString=new)["input"]
        text = "\n".join(lines(self.path.read_bytes().decode()))
        old, new = ("\n".join(lines(call[key])) for key in ("oldString", "newString"))
        searched = text
        if old not in text:
            searched, old = text.translate(TOLERATED), old.translate(TOLERATED)
        if searched.count(old) != 1:
            raise Refused(f"the tool found {searched.count(old)} matches")
        start = searched.index(old)
        return text[:start] + new + text[start + len(old) :]

    def _before(self, tool, **arguments):
        ids = {"sessionID": self.name, "agent": "build", "messageID": "msg", "id": "call"}
        call = {**ids, "tool": tool, "input": {"path": self.name, **arguments}}
        return self.host.dispatch("execute.before", call)

    def _after(self, call, text):
        result = {"status": "completed", "result": {"content": [{"type": "text", "text": text}]}}
        return self.host.dispatch("execute.after", call | result)["result"]["content"][0]["text"]


def lines(text):
    return re.split(r"\r?\n", text.removeprefix(BOM))


def mapped(text):
    """How many characters the default tables would replace."""
    return sum(n for c, n in Counter(text).items() if not c.isascii() and rewrite(c) != c)


def reword(real, seen, chance):
    """Lengthen one word, in a line as it is and as it was seen; or None if it has no such word."""
    words = [w for w in re.findall(r"[A-Za-z0-9]{2,}", real) if real.count(w) == seen.count(w) == 1]
    if not words:
        return None
    word = chance.choice(words)
    return real.replace(word, f"{word}7"), seen.replace(word, f"{word}7"), word


def plan_edit(real, seen, row, chance):
    """An edit at a row, quoting as little as looks unique, and the lines that it should leave."""
    kind = chance.choice(["phrase", "line", "block", "insert", "delete"])
    view = "\n".join(seen)
    if kind == "delete":
        meant, said = [], []
    elif kind != "insert" and (reworded := reword(real[row], seen[row], chance)):
        meant, said, word = [reworded[0]], [reworded[1]], reworded[2]
        phrase = re.search(rf"(\S+ +){{0,2}}\S*{word}\S*( +\S+){{0,2}}", seen[row][:2000])
        if kind == "phrase" and phrase and occurs_once(phrase[0], view):
            new = phrase[0].replace(word, f"{word}7")
            return phrase[0], new, [*real[:row], *meant, *real[row + 1 :]]
    else:
        meant, said = [real[row], "added"], [seen[row], "added"]
    for reach in range({"block": 3, "delete": 1}.get(kind, 0), 12):
        above, below = seen[max(row - reach, 0) : row], seen[row + 1 : row + 1 + reach]
        old = "\n".join([*above, seen[row], *below])
        if old.strip() and occurs_once(old, view) and (above or below or said):
            return old, "\n".join([*above, *said, *below]), [*real[:row], *meant, *real[row + 1 :]]
    return None


def occurs_once(part, text):
    return text.find(part) == text.rfind(part)


def try_file(tools, text, edits, chance):
    """Yields what happened, how many times, and for a failure the details."""
    suffix = tools.path.suffix
    written = tools.write(text)
    yield "mapped", mapped(text), ""
    yield "converted", mapped(text) - mapped(written), ""
    if before := shape(suffix, text):
        yield "parsed", 1, ""
        if (after := shape(suffix, written)) != before:
            yield "broken", 1, "its tree changed" if after else "it no longer parses"

    tools.path.write_bytes(text.encode())
    real, seen = lines(text), tools.read()
    rows = [row for row, line in enumerate(real) if rewrite(line) != line]
    chosen = chance.sample(rows, min(edits, len(rows)))

    meant, said = [*real, "added"], [*seen, "added"]
    for row in chosen:
        if reworded := reword(real[row], seen[row], chance):
            meant[row], said[row], _ = reworded
    outcome, result, details = judge(meant, tools.write, "\n".join(said))
    yield f"writes {outcome}", 1, details
    if result is not None and (lost := Counter("".join(real)) - Counter(result)):
        yield "lost", lost.total(), ascii("".join(lost))[:200]

    for row in chosen:
        if plan := plan_edit(real, seen, row, chance):
            old, new, meant = plan
            outcome, _, details = judge(meant, tools.edit, old, new)
            yield f"edits {outcome}", 1, details and f"{old!a:.600} to {new!a:.600}: {details}"
    tools.path.unlink()


def judge(meant, tool, *arguments):
    try:
        result = tool(*arguments)
    except Refused as refusal:
        return "refused", None, str(refusal)
    for row, (wanted, got) in enumerate(zip_longest(meant, lines(result)), 1):
        if wanted != got:
            return "wrong", result, f"line {row} is {got!a:.300}, not {wanted!a:.300}"
    return "right", result, ""


def corpus(folders):
    """Each distinct UTF-8 text with something to substitute, named from its folder down."""
    met = set()
    for folder in map(Path.resolve, folders):
        for path in sorted(folder.rglob("*")):
            name = path.relative_to(folder.parent)
            if "site-packages" in name.parts[1:] or path.suffix == ".pyc" or not path.is_file():
                continue
            if path.stat().st_size > MOST_BYTES or (data := path.read_bytes()).isascii():
                continue
            with suppress(UnicodeDecodeError):
                if "\0" not in (text := data.decode()) and text not in met and mapped(text):
                    met.add(text)
                    yield name, text


def measure(folders, contenders=CONTENDERS, edits=5, seed=0, plugins=(), tell=lambda *_: None):
    counts = {label: Counter() for label in contenders}
    with tempfile.TemporaryDirectory() as root, ExitStack() as stack:
        hosts = {
            label: stack.enter_context(Host(options, root=root, plugins=plugins))
            for label, options in contenders.items()
        }
        for name, text in corpus(folders):
            for label, host in hosts.items():
                counts[label]["files"] += 1
                chance = random.Random(f"{seed} {name}")
                for what, times, details in try_file(Tools(host, name), text, edits, chance):
                    counts[label][what] += times
                    if details:
                        tell(label, name, what, details)
    return counts


def attempts(count, tool):
    return sum(count[f"{tool} {outcome}"] for outcome in ("right", "refused", "wrong"))


def meets_target(count):
    harm = count["broken"] + count["lost"] + count["edits wrong"] + count["writes wrong"]
    return not harm and count["edits right"] >= 0.995 * attempts(count, "edits") > 0


def table(counts):
    def share(part, whole):
        return f"{part:,} of {whole:,} ({part / (whole or 1):.2%})"

    rows = {
        "Files": lambda c: f"{c['files']:,}",
        "Files broken": lambda c: f"{c['broken']:,} of {c['parsed']:,}",
        "Characters lost": lambda c: f"{c['lost']:,}",
        "Write-backs right": lambda c: share(c["writes right"], attempts(c, "writes")),
        "Write-backs refused": lambda c: f"{c['writes refused']:,}",
        "Write-backs wrong": lambda c: f"{c['writes wrong']:,}",
        "Edits right": lambda c: share(c["edits right"], attempts(c, "edits")),
        "Edits refused": lambda c: f"{c['edits refused']:,}",
        "Edits wrong": lambda c: f"{c['edits wrong']:,}",
        "Characters converted": lambda c: share(c["converted"], c["mapped"]),
    }
    yield f"| | {' | '.join(counts)} |"
    yield "|---|" + "--:|" * len(counts)
    for title, cell in rows.items():
        yield f"| {title} | {' | '.join(map(cell, counts.values()))} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--edits", type=int, default=5, help="at most so many in each file")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if missing := [str(folder) for folder in arguments.folders if not folder.is_dir()]:
        parser.error(f"not a folder: {', '.join(missing)}")

    def tell(label, name, what, details):
        if label != "blind":
            print(f"[{label}] {what}: {name}: {details}", file=sys.stderr)

    counts = measure(arguments.folders, edits=arguments.edits, seed=arguments.seed, tell=tell)
    print(*table(counts), sep="\n")
    return not all(meets_target(count) for label, count in counts.items() if label != "blind")


if __name__ == "__main__":
    sys.exit(main())
