import json
import os
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainhook import Host, OptionsError
from support import IDS

LOG = "".join(f"line {number}\n" for number in range(1, 10_001))
NOTICE = re.compile(r"\[truncated: cut (\d+) characters, lines (\d+)-(\d+) of (\d+); .*\]\n")


def saved(text):
    return Path(re.search(r"whole text in (.*?\.(?:txt|out))", text)[1])


def result_of(host, *texts, tool="shell", **metadata):
    content = [{"type": "text", "text": each} if isinstance(each, str) else each for each in texts]
    event = {**IDS, "tool": tool, "input": {}, "status": "completed"}
    event["result"] = {"content": content, "metadata": metadata}
    return host.dispatch("execute.after", event)["result"]["content"]


@pytest.fixture
def cut(make_agent):
    return lambda text, tool="shell", **options: make_agent({"truncator": options}).after(
        tool, text
    )


def test_a_result_within_the_budget_is_untouched_and_not_saved(cut, home):
    assert cut(LOG[:40_000]) == LOG[:40_000]
    assert not list(home.rglob("*.txt"))


@pytest.mark.parametrize("text", [LOG, LOG[:40_001], LOG.replace("\n", "\r\n")], ids=len)
def test_whole_lines_fill_the_budget_and_the_notice_accounts_for_the_rest(cut, text):
    shown = cut(text)
    head, size, first, last, total, tail = NOTICE.split(shown)
    lines = text.splitlines(keepends=True)
    assert 39_900 < len(shown) <= 40_000
    assert (head, tail) == ("".join(lines[: int(first) - 1]), "".join(lines[int(last) :]))
    assert (len(head) + int(size) + len(tail), int(total)) == (len(text), len(lines))
    assert len(tail) == pytest.approx(3 * len(head), rel=0.05)
    assert saved(shown).read_bytes() == text.encode()
    assert cut(text) == shown
    assert cut(shown) == shown


def test_long_header_lines_get_the_room_that_they_need(cut):
    header = ("h" * 299 + "\n") * 10
    shown = cut(header + LOG, maxChars=4000)
    assert shown.startswith(header)
    assert shown.endswith(LOG[LOG.index("line 9971") :])


def test_either_end_can_be_given_up(cut):
    assert cut(LOG, headLines=0).startswith("[truncated")
    assert cut(LOG, tailLines=0).endswith(".txt]\n")


def test_one_huge_line_keeps_both_ends_and_gets_a_copy_that_read_can_show(cut):
    text = LOG.replace("\n", " ")
    shown = cut(text, maxChars=2000)
    assert 1900 < len(shown) <= 2000
    assert shown.startswith(text[:300])
    assert shown.endswith(text[-1000:])
    assert saved(shown).read_text() == text
    wrapped = saved(shown).with_name(re.search(r"in (\S+) beside it", shown)[1]).read_text()
    assert "".join(wrapped.splitlines()) == text
    assert max(map(len, wrapped.splitlines())) <= 2000


def test_any_text_fits_and_keeps_its_ends(make_agent):
    agent = make_agent({"truncator": {"maxChars": 1000}})

    @given(st.lists(st.sampled_from([0, 1, 30, 400, 2500]), min_size=1), st.integers(0, 20))
    def check(widths, where):
        widths.insert(where, 1001)
        text = "\n".join("\u732b" * width for width in widths)
        shown = agent.after("shell", text)
        head, size, *_, tail = NOTICE.split(shown)
        assert 550 < len(shown) <= 1000
        assert head
        assert tail
        assert text.endswith(tail)
        assert text[: -len(tail) - int(size)] in (head, head[:-1])

    check()


def test_only_the_listed_tools_are_cut_and_bash_means_shell(cut):
    for tool in ("shell", "task_output", "grep", "glob", "webfetch", "browser", "crawl"):
        assert cut(LOG, tool) != LOG
    assert cut(LOG, "read") == LOG
    assert cut(LOG, "shell", tools=["bash"]) != LOG
    assert cut(LOG, "shell", tools=["Bash"]) != LOG
    assert cut(LOG, "grep", tools=["bash"]) == LOG


def test_it_runs_before_rewriting_so_the_saved_text_is_the_real_one(make_agent):
    text = LOG.replace(" ", "\N{EM DASH}")
    shown = make_agent({"truncator": True, "blind": True}).after("shell", text)
    assert shown.startswith("line-1\n")
    assert saved(shown).read_text("utf-8") == text


def test_a_verbatim_result_is_untouched(make_host):
    assert result_of(make_host({"truncator": True}), LOG, verbatim=True)[0]["text"] == LOG


def test_the_budget_covers_all_parts_and_short_ones_and_pictures_survive(make_host):
    host = make_host({"truncator": {"maxChars": 1000}})
    picture = {"type": "file", "uri": "data:image/png;base64,AA==", "mime": "image/png"}
    output, status = result_of(host, LOG, "Exited with code 3")
    assert status["text"] == "Exited with code 3"
    assert len(output["text"] + status["text"]) <= 1000

    joined, kept = result_of(host, *["a" * 400] * 5, picture)
    assert (len(joined["text"]) <= 1000, kept) == (True, picture)
    assert saved(joined["text"]).read_text() == "\n".join(["a" * 400] * 5)


def test_a_long_failure_is_cut_too(make_host):
    event = {**IDS, "tool": "shell", "input": {}, "status": "error", "error": {"message": LOG}}
    message = make_host({"truncator": True}).dispatch("execute.after", event)["error"]["message"]
    assert len(message) <= 40_000
    assert saved(message).read_text() == LOG


def test_json_stays_json_with_its_keys_and_exact_numbers(cut):
    rows = [
        {"id": number, "name": f"\N{LEFT DOUBLE QUOTATION MARK}{number}"} for number in range(5000)
    ]
    text = '{"rows": ' + json.dumps(rows, indent=1) + ', "price": 1.10, "next": null}'
    shown = cut(text, maxChars=5000)
    value = json.loads(shown)
    (notice,) = (row for row in value["rows"] if isinstance(row, str))
    assert 4500 < len(shown) < 5200  # Rewriting the quotes adds their escapes.
    assert shown.endswith('"price":1.10,"next":null}')
    assert (value["rows"][0]["id"], value["rows"][-1]["id"]) == (0, 4999)
    assert f"cut {5001 - len(value['rows'])} items" in notice
    assert saved(notice).read_text() == text


@pytest.mark.parametrize(
    "value", [{"log": LOG, "ok": False}, dict.fromkeys(LOG.split(), 1)], ids=len
)
def test_long_strings_and_objects_in_json_are_cut_where_they_stand(cut, value):
    shown = cut(json.dumps(value))
    assert 39_000 < len(shown) <= 40_000
    assert list(json.loads(shown).items())[-1] == list(value.items())[-1]
    assert json.loads(saved(shown).read_text()) == value


@pytest.mark.parametrize(
    "text",
    ["\N{BYTE ORDER MARK}" + json.dumps([LOG]), json.dumps(LOG), json.dumps(["\ud83d" + LOG])],
    ids=["bom", "string", "half a pair"],
)
def test_unusual_json_stays_json(cut, text):
    shown = cut(text, maxChars=1000)
    assert len(shown) <= 1000
    assert "line 10000" in str(json.loads(shown.encode()))


@pytest.mark.parametrize("text", ["[INFO]\n" + LOG, "[" * 30_000 + "]" * 30_000], ids=len)
def test_what_cannot_be_shortened_as_json_is_cut_as_text(cut, text):
    assert NOTICE.search(cut(text))


def test_what_opencode_has_cut_gains_its_head_and_no_second_notice(make_host, tmp_path, home):
    host, file = make_host({"truncator": True}), tmp_path / "sh_1.out"
    text = f"{LOG[-9000:]}\n[showing lines 9101-10000 of 10000; full output saved to {file}]"
    assert result_of(host, text, truncated=True)[0]["text"] == text

    file.write_text(LOG)
    shown = result_of(host, text, truncated=True)[0]["text"]
    assert shown.startswith("line 1\n")
    assert shown.endswith("line 10000\n")
    assert "[showing" not in shown
    assert len(shown) <= len(text)
    assert saved(shown) == file
    assert not list(home.rglob("*.txt"))
    assert result_of(host, text, truncated=False)[0]["text"] == text, "an imitation is not believed"


@pytest.mark.parametrize("tail", ["(no output)", "\n"])
def test_a_line_that_opencode_dropped_whole_gets_the_budget(make_host, tmp_path, tail):
    (file := tmp_path / "sh_1.out").write_text(json.dumps(list(range(30_000))) + "\n\n")
    text = f"{tail}\n[showing lines at the end; full output saved to {file}]"

    shown = result_of(make_host({"truncator": True}), text, truncated=True)[0]["text"]

    rows = json.loads(shown)
    assert (rows[0], rows[-1]) == (0, 29_999)
    assert 39_000 < len(shown) <= 40_000


def test_the_store_keeps_200_files_64_mib_and_a_week(make_agent):
    agent = make_agent({"truncator": {"maxChars": 100}})
    files = [saved(agent.after("shell", f"{number}\n" * 100)) for number in range(205)]
    folder = files[0].parent
    assert len(list(folder.iterdir())) == 200
    assert (files[0].exists(), files[-1].exists()) == (False, True)

    os.utime(files[-1], (0, 0))
    agent.after("shell", LOG)
    assert (files[-2].exists(), files[-1].exists()) == (True, False)

    os.truncate(files[-2], 64 << 20)
    newest = saved(agent.after("shell", LOG + "more"))
    assert newest.exists()
    assert sum(file.stat().st_size for file in folder.iterdir()) <= 64 << 20


def test_a_text_that_cannot_be_saved_is_still_cut_and_both_are_told(cut, home, caplog):
    (home / "state").write_text("not a folder")
    shown = cut(LOG)
    assert len(shown) <= 40_000
    assert "could not be saved" in shown
    assert "could not be saved" in caplog.text


def test_only_its_own_folder_is_let_past_a_question(make_host, cut):
    folder, host = saved(cut(LOG)).parent, make_host({"truncator": True})

    def effect(action, *folders):
        event = {"action": action, "resources": [f"{each}/*" for each in folders], "effect": "ask"}
        return host.dispatch("permission.evaluate", event)["effect"]

    assert effect("external_directory", folder) == "allow"
    assert effect("external_directory", folder.parent) == "ask"
    assert effect("external_directory", folder / "..") == "ask"
    assert effect("external_directory", folder, "/etc") == "ask"
    assert effect("edit", folder) == "ask"


@pytest.mark.parametrize(
    "options", [{"maxChars": 99}, {"tailLines": -1}, {"headLines": 0, "tailLines": 0}]
)
def test_bad_options_are_an_error_that_names_them(options):
    with pytest.raises(OptionsError, match=next(iter(options))):
        Host({"truncator": options})
