"""Rewriting in real OpenCode."""

import base64
import json

from support.rig import both_versions, call

DASH, ARROW = "\N{EM DASH}", "\N{RIGHTWARDS ARROW}"
PIXEL = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


def assistant_texts(request):
    return [m["content"] for m in request["messages"] if m["role"] == "assistant" and m["content"]]


@both_versions
def test_a_write_a_command_and_the_next_request_are_rewritten(shared_opencode):
    write = ("write", {"path": "a.md", "content": f"a {DASH} b \u732b\n"})
    shell = ("shell", {"command": f"echo 'c {ARROW} d {DASH} \u732b'"})
    turns = [{"reasoning": f"so {DASH} go", "text": f"Now {DASH} go", "tools": [write, shell]}]
    rig = shared_opencode(
        turns, options={"stripNonLatin": True, "arrows": False, "keepTranslations": False}
    )

    session = rig.say(f"mine {DASH} raw")

    assert (rig.project / "a.md").read_text("utf-8") == "a - b \u732b\n"
    assert any(result.startswith("c  d - \n") for result in rig.tool_results())
    assert assistant_texts(rig.requests[-1]) == ["Now - go"]
    sent = json.dumps(rig.requests[-1], ensure_ascii=False)
    assert f"mine {DASH} raw" in sent
    assert f"so {DASH} go" in sent
    assert f"Now {DASH} go" in json.dumps(rig.stored(session), ensure_ascii=False)

    if rig.version == 2:
        rig.api("POST", f"/api/session/{session}/generate", {"prompt": "sum up"})
        assert assistant_texts(rig.requests[-1])[0] == "Now - go"


@both_versions
def test_a_default_run_passes_pictures_imports_nothing_of_the_project_and_keeps_no_state(opencode):
    trap = "open('imported', 'w')\n"
    files = {"a.png": PIXEL, "json.py": trap, "plainhook/__init__.py": trap}
    rig = opencode([{"text": f"See {DASH} it", **call("read", path="a.png")}], files=files)
    rig.env["PYTHONPATH"] = str(rig.project)

    done = rig.run("look", "--file=a.png")

    assert done.returncode == 0, done.stderr
    assert assistant_texts(rig.requests[-1]) == ["See - it"]
    assert json.dumps(rig.requests[-1]).count("data:image/png;base64,") == 2
    assert not (rig.project / "imported").exists()
    assert not list(rig.home.rglob("plainhook/projects"))
