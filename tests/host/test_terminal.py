import pytest

from plainhook import Sprite, View
from support import plugin


def test_the_later_plugins_view_of_a_name_wins(make_host):
    early = plugin("z", 1, register_views=lambda: [View("a", "Old", str), View("b", "B", str)])
    late = plugin("y", 2, register_views=lambda: [View("a", "New", str)])

    assert [view.title for view in make_host(plugins=[late, early]).views] == ["New", "B"]


@pytest.mark.parametrize(("name", "aliases"), [("/a", []), ("a b", []), ("a", "bc"), ("a", [""])])
def test_a_view_that_cannot_be_typed_is_refused(name, aliases):
    with pytest.raises((TypeError, ValueError), match=r"name|aliases"):
        View(name, "A view", str, aliases=aliases)


@pytest.mark.parametrize("last", [lambda: None, lambda: "art", lambda: 1 / 0])
def test_the_last_plugin_that_has_a_sprite_draws(make_host, last):
    first, second = Sprite({"idle": ["1"]}), Sprite({"idle": ["2"]})
    answers = {"a": lambda: first, "b": lambda: second, "c": last}

    host = make_host(plugins=[plugin(name, terminal_sprite=f) for name, f in answers.items()])

    assert host.sprite() is second


@pytest.mark.parametrize(
    ("poses", "color", "complaint"),
    [
        ({"sleep": ["z"]}, "#ffffff", "idle"),
        ({"idle": "o_o"}, "#ffffff", "list of frames"),
        ({"idle": []}, "#ffffff", "list of frames"),
        ({"idle": ["1\n2\n3\n4"]}, "#ffffff", "3 lines"),
        ({"idle": ["o_o"]}, "reddish", "color"),
    ],
)
def test_a_sprite_that_cannot_be_drawn_is_refused(poses, color, complaint):
    with pytest.raises(ValueError, match=complaint):
        Sprite(poses, color=color)
