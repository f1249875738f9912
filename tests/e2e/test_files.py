"""A model reads a file and changes it, in real OpenCode."""

import ast
import re

from support.rig import both_versions
from support.workbench import envelope

SOURCE = '# wash \u2192 dry\nhint = "Press \u201cGo\u201d once"\nspan = "9\u201317"\n'
MENU = "\ufeffTea \u2014 hot\r\nMilk \u2022 1\r\nJam\u2026 1\r\n"


def call(tool, **arguments):
    return {"tools": [(tool, arguments)]}


def edit(path, old, new):
    return "edit", {"path": path, "oldString": old, "newString": new}


def last_read(body):
    return re.findall(r"(?m)^\d+: (.*?)\r?$", body["messages"][-1]["content"])


def text_of(rig, name):
    return (rig.project / name).read_bytes().decode()


@both_versions
def test_by_default_a_file_moves_exactly_a_repair_holds_and_new_text_is_plain(opencode):
    box = 'BOX = """\n\u250c\u2500\u2510\n\u2502 \u2502\n\u2514\u2500\u2518\n"""  # a \u2192 b\n'
    turns = [
        call("read", path="box.py"),
        lambda body: call("write", path="moved.py", content="\n".join([*last_read(body), ""])),
        call("read", path="name.py"),
        call("write", path="name.py", content='name = "bob"\n'),
        call(
            "write", path="new.py", content='raise ValueError("n must be \u2260 0 \u2014 retry")\n'
        ),
    ]
    rig = opencode(turns, files={"box.py": box, "name.py": "name = \u201cbob\u201d\n"})

    rig.play()

    assert text_of(rig, "moved.py") == box
    assert text_of(rig, "name.py") == 'name = "bob"\n'
    assert text_of(rig, "new.py") == 'raise ValueError("n must be != 0 - retry")\n'


@both_versions
def test_edits_and_writes_built_from_a_rewritten_read_keep_the_real_characters(opencode):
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
    rig = opencode(turns, files=files, options={"stripNonLatin": True, "keepTranslations": False})
    done = rig.run()

    assert done.returncode == 0, done.stderr
    source = text_of(rig, "tag.py")
    assert source == SOURCE.replace("once", "twice").replace("dry", "dry - fold")
    ast.parse(source)
    assert text_of(rig, "menu.md") == "\ufeffTea \u2014 hot\r\nMilk \u2022 2\r\nJam\u2026 3\r\n"
    assert text_of(rig, "a \u2014 b.md") == "\u984c\u540d: \u732b \u2192 1\nNew...\n"
    assert text_of(rig, "gaps.txt") == files["gaps.txt"]
    assert "more surrounding context" in rig.tool_results()[-1]


@both_versions
def test_a_patch_built_from_a_rewritten_read_keeps_the_real_characters(opencode):
    def patch(body):
        comment, hint, span = last_read(body)
        text = envelope(
            *["*** Update File: tag.py", f"@@ {comment}", f"-{hint}"],
            *[f"+{hint.replace('once', 'twice')}", f" {span}", "+# rinse \u2014 twice"],
            *["*** Update File: menu.md", "@@", " Tea - hot", "-Milk * 1", "+Milk * 2"],
            *["*** Add File: new.md", "+Cake \u2014 cold"],
        )
        return call("patch", patchText=text)

    rig = opencode(
        [call("read", path="tag.py"), patch],
        model="gpt-5",
        files={"tag.py": SOURCE, "menu.md": MENU},
        options={"patch": {"addedLines": True}, "results": {"scope": "all"}},
    )
    done = rig.run()

    assert done.returncode == 0, done.stderr
    assert text_of(rig, "tag.py") == SOURCE.replace("once", "twice") + "# rinse - twice\n"
    # OpenCode itself ends every line of a hunk with LF.
    assert text_of(rig, "menu.md").splitlines() == MENU.replace("\u2022 1", "\u2022 2").splitlines()
    assert text_of(rig, "new.md") == "Cake - cold\n"
