import random
import re
from collections import Counter

import pytest

from plainhook import Host

MOODS = ("idle", "busy", "done", "error", "permission", "question", "sleep")


@pytest.fixture
def host(make_host):
    random.seed(1)
    return make_host({"buddy": True})


def show(host, name):
    (view,) = (view for view in host.views if view.name == name)
    return view.show()


def choose(host, name):
    (choice,) = (each for each in show(host, "oc-buddy-switch") if each.name == name)
    return choice.show()


def who(text):
    """Its name, rarity and species."""
    return re.search(r"(\w+) the (common|uncommon|rare|legendary) (\w+)", text).groups()


def test_it_hatches_once_and_follows_the_user_to_every_project(host, tmp_path):
    first = show(host, "oc-buddy")

    with Host({"buddy": True}, root=tmp_path / "other") as other:
        second = show(other, "oc-buddy")
        assert other.sprite() == host.sprite()

    assert who(first) == who(second)
    assert "petted once" in first and "petted 2 times" in second


def test_nothing_hatches_until_a_terminal_asks(host, home):
    assert [(view.name, *view.aliases) for view in host.views] == [
        ("oc-buddy", "buddy"),
        ("oc-buddy-switch", "buddy-switch"),
        ("oc-buddy-cycle", "buddy-cycle"),
    ]
    assert not list(home.rglob("*.sqlite3"))
    assert (host.sprite().min_columns, host.sprite().sleep_seconds) == (100, 120)


def test_a_cycle_visits_twelve_species_with_one_name_and_each_has_every_mood(host):
    name, rarity, start = who(show(host, "oc-buddy"))
    met, drawings = [], set()

    for _ in range(12):
        met.append(who(show(host, "oc-buddy-cycle")))
        poses = host.sprite().poses
        drawings.add(poses["idle"][0])
        assert len({poses[mood][0] for mood in MOODS}) == len(MOODS)
        assert all(len(set(frames)) > 1 for frames in poses.values())
        for frame in (frame for frames in poses.values() for frame in frames):
            lines = frame.split("\n")
            assert len(lines) == 3 and len(set(map(len, lines))) == 1
            assert frame.isascii() and "E" not in frame

    assert {each[:2] for each in met} == {(name, rarity)}
    assert len(set(met)) == len(drawings) == 12 and met[-1][2] == start


def test_a_species_can_be_chosen_and_the_menu_marks_it(host):
    name, rarity, _ = who(show(host, "oc-buddy"))

    assert choose(host, "owl") == f"Meet {name} the {rarity} owl."

    marked = [each.title for each in show(host, "oc-buddy-switch") if "(now)" in each.title]
    assert marked == ["Owl (now)"]
    assert "petted 2 times" in show(host, "oc-buddy")


def test_each_egg_is_a_new_roll_and_rare_ones_are_rare(host):
    show(host, "oc-buddy")
    hatch = show(host, "oc-buddy-switch")[-1].show

    rarities = Counter(who(hatch())[1] for _ in range(150))

    assert rarities["common"] > rarities["uncommon"] > rarities["rare"] > rarities["legendary"] > 0
    assert "petted once" in show(host, "oc-buddy")


def test_with_nowhere_to_live_it_stays_away_and_the_rest_works(host, home, caplog):
    (home / "state").write_text("not a folder")

    assert host.sprite() is None

    assert "'buddy' failed" in caplog.text and "check that its folder is writable" in caplog.text
    assert host.rewrite("\N{EM DASH}") == "-"
    assert not any(plugin.fault for plugin in host.plugins)


def test_the_suite_has_ten_working_modules_and_their_views(make_host):
    plain, suite = make_host(), make_host({"suite": True})

    added = {p.name for p in suite.plugins if not p.fault} - {p.name for p in plain.plugins}

    assert len(added - {"suite"}) == 10
    assert {view.name for view in suite.views} > {"oc-tasks", "oc-usage", "oc-schedules"}
    assert plain.views == [] and plain.sprite() is None
