"""A model reads a file and changes it, in real OpenCode."""

import ast
import re

from support.rig import both_versions, call

SOURCE = '# wash \u2192 dry\nhint = "Press \u201cGo\u201d once"\nspan = "9\u201317"\n'
MENU = "\ufeffTea \u2014 hot\r\nMilk \u2022 1\r\nJam\u2026 1\r\n"


def edit(path, old, new):
    return "edit", {"path": path, "oldString": old, "newString": new}


def last_read(body):
    return re.findall(r"(?m)^\d+: (.*?)\r?$", body["messages"][-1]["content"])


def text_of(rig, name):
    return (rig.project / name).read_bytes().decode()


@both_versions
def test_edits_and_writes_built_from_a_rewritten_read_keep_the_real_characters(shared_opencode):
    def edit_twice(body):
        comment, hint, _ = last_read(body)
        assert (comment, hint) == ("# wash -> dry", 'hint = "Press \u201cGo\u201d once"')
        first = edit("tag.py", hint, hint.replace("once", "twice"))
        return {"tools": [first, edit("tag.py", comment, f"{comment} \u2014 fold")]}

    def write_back(body):
        lines = last_read(body)
        assert all(map(str.isascii, lines))
        return call("write", path="a - b.md", content="\n".join([*lines, "New\u2026", ""]))

    turns = [
        call("read", path="tag.py"),
        edit_twice,
        {
            "tools": [
                edit("menu.md", "Tea - hot\nMilk * 1", "Tea - hot\nMilk * 2"),
                edit("menu.md", "Jam... 1", "Jam... 2"),
                edit("menu.md", "Jam... 2", "Jam... 3"),
            ]
        },
        call("read", path="a - b.md"),
        write_back,
        {"tools": [edit("gaps.txt", "a - b", "a + b")]},
    ]
    files = {
        "tag.py": SOURCE,
        "menu.md": MENU,
        "a \u2014 b.md": "\u984c\u540d: \u732b \u2192 1\n",
        "gaps.txt": "a \u2013 b\na - b\n",
    }
    rig = shared_opencode(
        turns, files=files, options={"stripNonLatin": True, "keepTranslations": False}
    )
    rig.say()

    source = text_of(rig, "tag.py")
    assert source == SOURCE.replace("once", "twice").replace("dry", "dry - fold")
    ast.parse(source)
    assert text_of(rig, "menu.md") == "\ufeffTea \u2014 hot\r\nMilk \u2022 2\r\nJam\u2026 3\r\n"
    assert text_of(rig, "a \u2014 b.md") == "\u984c\u540d: \u732b \u2192 1\nNew...\n"
    assert text_of(rig, "gaps.txt") == files["gaps.txt"]
    assert "more surrounding context" in rig.tool_results()[-1]
