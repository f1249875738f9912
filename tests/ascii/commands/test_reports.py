import json

import jsonschema

from support.rig.programs import npm_modules

DASH = "\N{EM DASH}"
CODE = f'print("done {DASH} at last")\nKEYS = {{"\u2192": 1}}\n'


def test_sarif_is_valid_and_places_each_result(repo, monkeypatch):
    package = npm_modules("@microsoft/jest-sarif", "1.0.0-beta.0") / "@microsoft/jest-sarif"
    schema = json.loads((package / "lib/schemas/sarif-2.1.0-rtm.5.json").read_bytes())

    def run(*arguments):
        log = json.loads(repo.run("check", "--format=sarif", *arguments).stdout)
        jsonschema.Draft7Validator(schema).validate(log)
        return log["runs"][0]

    assert run()["results"] == []
    repo.commit({"sub/a #1\xe9.md": "\U0001d11e\n\n\u2500\u2500\u2500 a\n", "sub/b.py": CODE})
    repo.write("sub/latin.md", b"caf\xe9")
    monkeypatch.chdir("sub")
    found = run()
    rule, string = found["results"]
    assert rule["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "sub/a%20%231%C3%A9.md"},
        "region": {"startLine": 3, "startColumn": 1, "endColumn": 4},
    }
    assert (rule["level"], string["level"]) == ("error", "warning")
    assert {rule["ruleId"], string["ruleId"]} < {r["id"] for r in found["tool"]["driver"]["rules"]}
    [skipped] = found["invocations"][0]["toolExecutionNotifications"]
    assert skipped["message"]["text"] == "not UTF-8 at line 1"
    repo.git("commit", "--allow-empty", "-qm", f"Add it {DASH} now")
    assert len(run("--messages-since=HEAD~")["results"]) == 1


def test_statistics_count_each_character(tree):
    tree.write("a.md", f"a {DASH} b\n" * 10)
    tree.write("b.py", CODE)
    done = tree.run("check", "--statistics")
    assert done.returncode == 1
    assert done.stdout.splitlines() == [
        "10  safe    U+2014 EM DASH",
        " 1  unsafe  U+2014 EM DASH",
        " 1  kept    U+2192 RIGHTWARDS ARROW",
    ]
    first, *_ = json.loads(tree.run("check", "--statistics", "--format=json").stdout)
    assert (first["count"], first["character"], first["applicability"]) == (10, DASH, "safe")
