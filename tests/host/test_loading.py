import random
import subprocess
import sys
from importlib import metadata

import pytest

from plainhook import Host, PluginError, RewritePass, hookimpl
from support import fake_distribution, plugin

EURO, ARROW = "\N{EURO SIGN}", "\N{RIGHTWARDS ARROW}"


@pytest.fixture
def install(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def install(name, source, group="plainhook"):
        fake_distribution(tmp_path, name, source, f"[{group}]\n{name} = {name}\n")
        monkeypatch.delitem(sys.modules, name, raising=False)

    return install


def test_plugins_run_by_order_then_name_however_they_were_found(monkeypatch):
    def appender(name, order):
        return plugin(name, order, register_passes=lambda: [RewritePass(name, "$", name)])

    extra = [appender("b", None), appender("a", 500), appender("z", 1), appender("c", 999)]
    found = list(metadata.entry_points(group="plainhook"))
    orders = set()
    for seed in range(5):
        for items in (found, extra):
            random.Random(seed).shuffle(items)
        monkeypatch.setattr(metadata, "entry_points", lambda: metadata.EntryPoints(found))
        host = Host(plugins=extra)
        orders.add(tuple(each.name for each in host.plugins))
        assert host.rewrite(f"{ARROW} ") == "-> zabc"
    assert len(orders) == 1


def test_the_later_table_wins():
    def table(order):
        return plugin("mine", order, register_substitutions=lambda: {ARROW: "to"})

    assert Host(plugins=[table(500)]).rewrite(ARROW) == "to"
    assert Host(plugins=[table(1)]).rewrite(ARROW) == "->"


def test_hosts_share_nothing():
    plain, other = Host(), Host({"arrows": False})
    assert (plain.rewrite(ARROW), other.rewrite(ARROW)) == ("->", ARROW)


@pytest.mark.parametrize("flag", ["tryfirst", "trylast", "wrapper", "hookwrapper"])
def test_pluggys_own_ordering_is_refused(flag):
    class Pushy:
        @hookimpl(**{flag: True})
        def session_context(self, event):
            yield

    with pytest.raises(PluginError, match=f"uses {flag}; set the plugin's `order`"):
        Host(plugins=[Pushy])


@pytest.mark.parametrize(
    ("attribute", "value", "complaint"),
    [
        ("protect", ("shell",), "'protect' looks like a misspelling of 'protects'"),
        ("projectOptions", True, "misspelling of 'project_options'"),
        ("oredr", 300, "misspelling of 'order'"),
        ("options", dict[str, str], "misspelling of 'Options'"),
        ("protects", "shell", "its attribute 'protects' must be a list"),
        ("timeout", "5", "its attribute 'timeout' must be a number"),
    ],
)
def test_a_misspelt_or_mistyped_attribute_is_an_error(attribute, value, complaint, caplog):
    (broken,) = [p for p in Host(plugins=[plugin("x", **{attribute: value})]).plugins if p.fault]
    assert broken.name == "x"
    assert complaint in broken.fault
    assert complaint in caplog.text


def test_a_plugins_other_names_are_its_own():
    class Innocent:
        TIMEOUT, border, projects, orders = 5, 1, ("a",), ["tea"]

        def __init__(self, context):
            self.options = context.options

        def protect(self):
            pass

    assert not any(each.fault for each in Host(plugins=[Innocent]).plugins)


def test_two_plugins_with_one_name_are_both_named(install):
    install("arrows", "")
    with pytest.raises(
        PluginError, match=r"arrows in arrows and plainhook_ascii\.tables\.arrows in plainhook"
    ):
        Host()


def test_an_optional_plugin_is_not_imported_until_named(install):
    install("lazy_one", "", group="plainhook.optional")
    Host()
    Host({"lazy_one": False})
    assert "lazy_one" not in sys.modules
    Host({"lazy_one": True})
    assert "lazy_one" in sys.modules


HOOK = "from plainhook import hookimpl\n@hookimpl"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import no_such_module", "No module named 'no_such_module'"),
        ("raise SystemExit(3)", "SystemExit"),
        ("order = 'first'", "'order' must be a number"),
        (f"{HOOK}\ndef register_pases(): ...", "the nearest is register_passes"),
        (f"{HOOK}\ndef session_context(request): ...", "request"),
        (f"{HOOK}(tryfirst=True)\ndef session_context(event): ...", "`order`"),
        ("def session_context(event): ...", "session_context lacks plainhook's @hookimpl"),
        (
            "from plainhook import hookimpl\nclass A:\n @hookimpl\n def session_idle(self): ...",
            "name that: broken_one:A",
        ),
        ("class Options: limit = 1", "an attrs class"),
        (f"{HOOK}\nasync def register_passes(): ...", "register_passes cannot be async"),
        (f"{HOOK}\ndef register_passes(): return 1", "a list of RewritePass"),
        (f"{HOOK}\ndef register_passes(): return ['x']", "a list of RewritePass"),
        (f"{HOOK}\ndef register_substitutions(): return 1 / 0", "ZeroDivisionError"),
        (f"{HOOK}\ndef register_substitutions(): return {{'ab': 'x'}}", "not a single"),
        (f"{HOOK}\ndef register_substitutions(): return {{'\\u20ac': '\\xa3'}}", "printable ASCII"),
    ],
)
def test_a_broken_plugin_is_named_and_the_others_go_on(install, caplog, source, message):
    install("broken_one", source)
    assert Host().rewrite(f"{ARROW}{EURO}") == f"->{EURO}"
    (record,) = caplog.records
    assert "'broken_one'" in record.getMessage()
    assert message in record.getMessage()


def test_closing_runs_every_callback_once_last_first(caplog):
    closed = []

    class Closer:
        def __init__(self, context):
            async def later():
                closed.append("async")

            context.on_close(lambda: closed.append("sync"))
            context.on_close(lambda: 1 / 0)
            context.on_close(later)

    with Host(plugins=[Closer]) as host:
        assert closed == []
    host.close()
    assert closed == ["async", "sync"]
    assert "'Closer' failed to close" in caplog.text


@pytest.mark.parametrize("exists", [False, True], ids=["new file", "overwrite"])
def test_rewriting_imports_nothing_heavy_or_posix_only(tmp_path, exists):
    if exists:
        (tmp_path / "a.py").write_text("x = 0")
    script = (
        "import sys, plainhook\n"
        "call = {'tool': 'write', 'input': {'path': 'a.py', 'content': 'x = 1'}}\n"
        "plainhook.rewrite('\\u2014'), plainhook.Host().dispatch('execute.before', call)\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, text=True
    ).split()
    heavy = {"asyncio", "ast_grep_py", "jsonschema", "sqlite3", "click", "pydantic_ai", "langchain"}
    assert {*heavy, "agents", "mcp", "fcntl", "termios", "resource"}.isdisjoint(loaded)


@pytest.mark.parametrize(
    ("name", "parser"), [("a.md", "markdown_it"), ("a.rb", "ast_grep_py"), ("a.sql", "pygments")]
)
def test_a_file_loads_only_its_own_parser(tmp_path, name, parser):
    script = (
        "import sys, plainhook\n"
        f"call = {{'tool': 'write', 'input': {{'path': '{name}', 'content': '# a \\u2014 b'}}}}\n"
        "plainhook.Host().dispatch('execute.before', call)\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert {"markdown_it", "ast_grep_py", "pygments"}.intersection(loaded.split()) == {parser}
