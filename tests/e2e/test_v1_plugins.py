"""Other people's V2 plugins, run on real OpenCode V1 through the `plugins` option."""

import json
from pathlib import Path

from support.rig import call, on_v1, wait_for
from support.rig.programs import npm_modules

GUESTS = Path(__file__).with_name("v2_plugins")


def guest(name):
    return str(GUESTS / name)


def system(request):
    return "\n".join(m["content"] for m in request["messages"] if m["role"] == "system")


def offered(request):
    return {tool["function"]["name"]: tool["function"] for tool in request["tools"]}


@on_v1
def test_a_plugin_adds_an_agent_and_rewrites_a_call(shared_opencode):
    turns = [
        call("shell", command="echo PORT"),
        call("write", path="a.md", content="no"),
        call("sound", fathoms=3),
        call("sound"),
        call("skill", id="knots"),
        call("shell", command="echo mutiny"),
        call("shell", command="echo aground"),
        call("read", path="missing.txt"),
        call("spyglass"),
    ]
    plugins = [[guest("pirate.js"), {"word": "starboard - ho"}]]
    config = {
        "agents": {"pirate": {"description": "The user's words."}},
        "permissions": [{"action": "shell", "resource": "echo a*", "effect": "ask"}],
    }
    options = {"plugins": plugins, "safety": True}
    rig = shared_opencode(turns, options=options, config=config, files={"charts/sea.txt": ""})

    session = rig.say("ahoy", agent="pirate")

    first = rig.requests[0]
    assert system(first).startswith("You are a pirate.")
    assert system(first).endswith("Mind the reef.")
    assert f"{rig.project / 'charts'}: Sea charts" in system(first)
    assert "Mind the reef." not in json.dumps(wait_for(lambda: rig.title_requests))
    assert first["temperature"] == 0.25
    assert first["messages"][-1]["content"] == "ahoy, matey"
    assert not {"write", "edit", "webfetch", "glob"} & offered(first).keys()
    assert "required" not in offered(first)["sound"]["parameters"]
    echoed, denied, sounded, failed, skill, mutiny, aground, missing, seen = rig.tool_results()
    assert echoed == "starboard - ho\n"
    assert "unavailable tool" in denied
    assert (sounded, failed) == ("3 fathoms, sounding 1", "No line. (pirate sound)")
    assert "Tie a bowline." in skill
    assert "hard-reset" in mutiny  # Our own check sees the call as the plugin left it.
    assert "Not there." in aground
    assert missing.endswith("(pirate read)")
    assert "(pirate read)" in json.dumps(rig.stored(session))
    assert seen == "Land."
    assert "data:image/png;base64," in json.dumps(rig.requests[-1]["messages"][-1])
    pirate = next(agent for agent in rig.api("GET", "/agent") if agent["name"] == "pirate")
    assert (pirate["description"], pirate["mode"]) == ("The user's words.", "primary")

    # V1 shows idle before the idle hooks are done, and a prompt sent then joins the same execution.
    wait_for((rig.project / "session.execution.succeeded").exists)
    rig.command(session, "hail", "!`touch ran` $1")
    assert rig.requests[-1]["messages"][-1]["content"] == "Hail !`touch ran` $1, matey"
    assert not (rig.project / "ran").exists()

    rig.api("POST", "/instance/dispose")
    log = wait_for(lambda: (rig.project / "log").exists() and (rig.project / "log").read_text())
    assert log.split()[:2] == ["session.execution.started", "session.execution.succeeded"]


@on_v1
def test_models_and_sdks_come_from_plugins(opencode):
    rig = opencode(config={"enabled_providers": ["mock", "added", "canned"]})
    rig.config["plugin"][0][1] = {"plugins": [[guest("harbour.js"), {"url": rig.model.url}]]}
    del rig.config["model"]
    rig.save_config()

    rig.serve().say()
    assert (rig.requests[-1]["model"], rig.requests[-1]["berth"]) == ("on-the-wire", 7)
    assert json.loads(rig.requests[-1]["headers"])["x-harbour"] == "primary"

    rig.command(rig.say(), "moor", "here")
    assert rig.requests[-1]["messages"][-1]["content"] == "Moor here."
    assert "Drop it." in json.dumps(rig.api("GET", "/skill"))

    session = rig.say(model={"providerID": "canned", "id": "tin"})
    assert "From the tin." in json.dumps(rig.stored(session)[-1])
    assert "Tell the user" not in json.dumps(rig.requests)


@on_v1
def test_a_plugin_written_with_effect_runs(shared_opencode):
    rig = shared_opencode(
        [call("repeat", word="cracker"), call("repeat", other=1)],
        options={"plugins": [["./parrot.js", {"squawk": "awk"}]]},
        files={"parrot.js": (GUESTS / "parrot.js").read_text()},
    )
    (rig.project / "node_modules").symlink_to(npm_modules("effect", "4.0.1"))

    rig.say()

    repeated, invalid = rig.tool_results()
    assert repeated == "cracker awk"
    assert invalid.startswith('Invalid arguments for tool "repeat": word')
    assert offered(rig.requests[0])["repeat"]["parameters"]["required"] == ["word"]
    rig.unload()
    wait_for((rig.project / "flown").exists)


@on_v1
def test_each_plugin_that_cannot_run_is_named_and_spares_the_rest(shared_opencode):
    def module(setup, name="x"):
        return f"export default {{ id: {name!r}, async setup(ctx) {{ {setup} }} }}"

    def suffix(word):
        return f"ctx.tool.hook('execute.before', (e) => {{ e.input.command += ' {word}' }})"

    manifest = {"name": "pkg", "type": "module", "exports": {"./server": "./lib/main.js"}}
    files = {
        "throws.js": module(f"await {suffix('dropped')}; throw new Error('no luck')"),
        "syntax.js": "export default {",
        "effect.js": "export default { id: 'effect', effect() {} }",
        "old.js": "export default async () => ({})",
        "partly/index.ts": module(
            "const n: number = 1; await ctx.mcp.transform(() => {});"
            "await ctx.session.hook('retry', () => {});"
            "await ctx.aisdk.hook('sdk', (e) => { e.sdk = {} });"
            "await ctx.session.hook('context', () => { throw new Error('slipped') });"
            f"await {suffix('partly')}",
            "partly",
        ),
        "waits.js": module(
            "await ctx.tool.transform(async (tools) => {"
            "await new Promise((done) => setTimeout(done, 50)); const input = { type: 'object' };"
            "tools.add({ name: 'late', description: JSON.stringify(ctx.options), input }) })",
            "waits",
        ),
        "twin.js": module(suffix("twin"), "partly"),
        "node_modules/pkg/package.json": json.dumps(manifest),
        "node_modules/pkg/lib/main.js": module(suffix("pkg"), "pkg"),
        "smuggled.js": module(suffix("smuggled"), "smuggled"),
        "plainhook.toml": 'plugins = ["./smuggled.js"]',
    }
    entries = ["./throws.js", "./syntax.js", "./effect.js", "./old.js", "./gone.js", "absent", 7]
    entries += ["./partly", "./twin.js", ["pkg@1", {}], ["./waits.js", None]]
    entries += ["partly/index.ts", ["./smuggled.js", "strict"]]
    # Paths are relative to the file that lists them, which is the project's.
    turns = [call("shell", command="echo -")]
    rig = shared_opencode(turns, files=files, options={"plugins": entries})

    rig.say()

    assert rig.tool_results() == ["- partly pkg\n"]
    assert offered(rig.requests[0])["late"]["description"] == "{}"
    told = json.dumps(rig.requests[0]["messages"][-1]).replace('\\"', "'")
    for warning in (
        "'./throws.js' is off: no luck",
        "'./syntax.js' is off",
        "'./effect.js' is off: it is an {id, effect} plugin",
        "'./old.js' is off: it is a V1 plugin",
        "'./gone.js' is off: there is no module",
        "'absent' is off: it is not installed",
        "7 is off",
        "SDK gave no model for mock/m",
        "write './partly/index.ts'",
        "'./smuggled.js' is off: its options must be an object",
        "'./twin.js' is off: the id 'partly' is taken",
        "'partly' uses mcp.transform",
        "'partly' uses the session hook 'retry'",
    ):
        assert warning in told
    log = (rig.home / ".local/state/plainhook/opencode.log").read_text()
    assert "failed in its session.context hook: slipped" in log


def test_on_v2_the_option_says_to_list_them_natively(shared_opencode):
    rig = shared_opencode(
        [call("shell", command="echo PORT")], options={"plugins": [guest("pirate.js")]}
    )

    rig.say()

    assert rig.tool_results() == ["PORT\n"]
    assert "V2 runs them itself" in json.dumps(rig.requests[0])
