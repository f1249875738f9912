"""`FileEdit` gives a plugin one view of a write, an edit and a patch."""

import pytest

from plainhook import Context, Refused, Replacement, hookimpl
from plainhook.files.edit import parse_edits
from plainhook.files.text import Workspace
from support import IDS
from support.workbench import envelope

TEXT = "one\ntwo\none\n"


class Shout:
    """Records each edit, and puts the text that the call adds in capitals."""

    def __init__(self, context: Context):
        self._context = context

    @hookimpl
    def tool_execute_before(self, event):
        if event.input.get("refuse"):
            raise Refused("as asked")
        event.input["found"] = []
        for edit in self._context.file_edits(event):
            name = edit.path.relative_to(self._context.root).as_posix()
            event.input["found"].append((name, edit.before, edit.after))
            edit.apply([Replacement(a, b, edit.after[a:b].upper()) for a, b in edit.spans])


@pytest.fixture
def call(make_host, tmp_path):
    (tmp_path / "a.md").write_text(TEXT)
    host = make_host(plugins=[Shout])

    def fire(tool, arguments, hook="execute.before", **ids):
        return host.dispatch(hook, {**IDS, **ids, "tool": tool, "input": arguments})["input"]

    return fire


def test_a_write_replaces_the_whole_file(call):
    run = call("write", {"path": "a.md", "content": "new\n"})
    assert (run["found"], run["content"]) == ([("a.md", TEXT, "new\n")], "NEW\n")


def test_an_edit_stands_at_each_of_its_places(call):
    run = call("edit", {"path": "a.md", "oldString": "one", "newString": "x", "replaceAll": True})
    assert (run["found"], run["newString"]) == ([("a.md", TEXT, "x\ntwo\nx\n")], "X")


def test_a_section_of_a_patch_builds_on_the_one_before_it(call):
    def patch(last, first, again):
        return envelope(
            *["*** Update File: a.md", "*** Move to: b.md", "@@", f"+{last}"],
            *["@@", " two", f"+{first}"],
            *["*** Update File: b.md", "@@", "-LAST", f"+{again}", "*** Delete File: a.md"],
        )

    run = call("patch", {"patchText": patch("last", "first", "again")})
    assert run["patchText"] == patch("LAST", "FIRST", "AGAIN")
    assert run["found"] == [
        ("b.md", TEXT, "one\ntwo\nfirst\none\nlast\n"),
        ("b.md", "one\ntwo\nFIRST\none\nLAST\n", "one\ntwo\nFIRST\none\nagain\n"),
        ("a.md", TEXT, ""),
    ]


def test_relative_paths_start_at_the_calls_workdir(call):
    run = call("patch", {"patchText": envelope("*** Add File: a.md", "+x"), "workdir": "sub"})
    assert run["found"] == [("sub/a.md", "", "x\n")]


def test_an_edit_builds_only_on_calls_of_its_message_that_are_still_to_run(call):
    first = {"patchText": envelope("*** Add File: b.md", "+tea", "+jam")}

    def file_before(**ids):
        edit = {"path": "b.md", "oldString": "TEA", "newString": "pot"}
        return call("edit", edit, id="second", **ids)["found"][0][1]

    with pytest.raises(Refused):
        call("patch", {**first, "refuse": True}, id="first")
    assert file_before() == ""
    call("patch", first, id="first")
    assert file_before() == "TEA\nJAM\n"
    assert file_before(messageID="another") == file_before(sessionID="another") == ""
    call("patch", first, "execute.after", id="first")
    assert file_before() == ""


def test_a_batch_of_edits_is_merged_only_if_each_fits_one_place(make_host, tmp_path):
    (tmp_path / "a.md").write_text(TEXT)
    host, first = make_host(), {"oldString": "two", "newString": "three"}
    merged = host.merge_edits("a.md", [first, {"oldString": "three\none", "newString": "four"}])
    assert merged == {"oldString": TEXT, "newString": "one\nfour\n"}
    assert host.merge_edits("a.md", [first, {"oldString": "one", "newString": "x"}]) is None
    assert host.merge_edits("missing.md", [first]) is None


def test_replacements_may_come_in_any_order_but_may_not_overlap(tmp_path):
    arguments = {"path": "a.md", "content": "one two"}
    (edit,) = parse_edits(Workspace(tmp_path, True), "write", arguments)
    with pytest.raises(ValueError, match="overlap"):
        edit.apply([Replacement(0, 3, "1"), Replacement(2, 5, "2")])
    edit.apply(iter([Replacement(4, 7, "2"), Replacement(0, 3, "1")]))
    assert arguments["content"] == "1 2"
