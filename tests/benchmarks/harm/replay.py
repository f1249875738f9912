"""A scripted agent reads each file, then moves it, writes it back and edits it from that read."""

import random
import re
from itertools import zip_longest

from benchmarks.harm.agent import Agent, lines
from benchmarks.harm.corpus import copy_of, rewritable, texts
from benchmarks.harm.tally import Tally
from plainhook import Host, Refused

AGENT = "agent"
TASKS = ("moves", "write-backs", "edits")
EDITS_PER_FILE = 2


def measure(folder, seed=0, options=None, plugins=()):
    """One session for the whole folder. A refusal counts as a failure."""
    tally = Tally()
    with copy_of(folder) as root, Host(options, root=root, plugins=plugins) as host:
        agent = Agent(host)
        for name, text in texts(root).items():
            chance = random.Random(f"{seed} {name}")
            for task, meant, tool, arguments in _calls(agent, name, lines(text), chance):
                tally.count(AGENT, task)
                if failure := _failure(meant, tool, arguments):
                    tally.fail(AGENT, f"{task} failed", f"{folder.name}/{name}: {failure}")
    return tally


def _calls(agent, name, real, chance):
    """Each task, with the lines that it should leave and the call that a model would make."""
    rows = [row for row, line in enumerate(real) if rewritable(line)]
    if not rows:
        return
    shown = agent.read(name)
    yield "moves", real, agent.write, (name.with_name(f"moved-{name.name}"), "\n".join(shown))

    chosen = chance.sample(rows, min(EDITS_PER_FILE, len(rows)))
    meant, said = [*real, "added"], [*shown, "added"]
    for row in chosen:
        if word := _unique_word(real[row], shown[row], chance):
            meant[row], said[row] = _reworded(real[row], word), _reworded(shown[row], word)
    yield "write-backs", meant, agent.write, (name, "\n".join(said))

    for row in chosen:
        if plan := _plan_edit(real, shown, row, chance):
            old, new, replacing_the_row = plan
            meant = [*real[:row], *replacing_the_row, *real[row + 1 :]]
            yield "edits", meant, agent.edit, (name, old, new)


def _plan_edit(real, shown, row, chance):
    """An edit that quotes as little as looks unique: old text, new text, what the row becomes."""
    kind, view = chance.choice(["phrase", "line", "block", "insert", "delete"]), "\n".join(shown)
    if kind == "delete":
        meant, said = [], []
    elif kind != "insert" and (word := _unique_word(real[row], shown[row], chance)):
        meant, said = [_reworded(real[row], word)], [_reworded(shown[row], word)]
        phrase = re.search(rf"(\S+ +){{0,2}}\S*{word}\S*( +\S+){{0,2}}", shown[row][:2000])
        if kind == "phrase" and phrase and _occurs_once(phrase[0], view):
            return phrase[0], _reworded(phrase[0], word), meant
    else:
        meant, said = [real[row], "added"], [shown[row], "added"]
    for reach in range({"block": 3, "delete": 1}.get(kind, 0), 12):
        above, below = shown[max(row - reach, 0) : row], shown[row + 1 : row + 1 + reach]
        old = "\n".join([*above, shown[row], *below])
        if old.strip() and _occurs_once(old, view) and (above or below or said):
            return old, "\n".join([*above, *said, *below]), meant
    return None


def _unique_word(real, shown, chance):
    words = re.findall(r"[A-Za-z0-9]{2,}", real[:2000])
    unique = [word for word in words if real.count(word) == shown.count(word) == 1]
    return chance.choice(unique) if unique else None


def _reworded(line, word):
    return line.replace(word, f"{word}7")


def _occurs_once(part, text):
    return text.find(part) == text.rfind(part)


def _failure(meant, tool, arguments):
    try:
        result = tool(*arguments)
    except Refused as refusal:
        return f"refused: {refusal}"
    for row, (wanted, got) in enumerate(zip_longest(meant, lines(result)), 1):
        if wanted != got:
            return f"line {row} is {got!a:.300}, not {wanted!a:.300}"
    return None
