import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plainhook import Host

ARROW, QUOTED = "\N{RIGHTWARDS ARROW}", "\u201cso\u201d"


@pytest.fixture(scope="module")
def host():
    with Host({"recommended": True, "stripNonLatin": True}) as host:
        yield host


def show(host, *chunks):
    stream = host.reply()
    return "".join(map(stream.feed, chunks)) + stream.finish()


def test_it_is_off_until_asked_for(make_host):
    assert not make_host().handles("reply")
    assert show(make_host(), ARROW) == ARROW


def test_only_the_current_line_is_held_back(host):
    stream = host.reply()
    assert [stream.feed(chunk) for chunk in ("a ", f"{ARROW}\nb", " c")] == ["", "a ->\n", ""]
    assert stream.finish() == "b c"


def test_it_never_strips(host):
    assert show(host, f"a {ARROW} b\n\u8a2d\u8a08 \u042d") == "a -> b\n\u8a2d\u8a08 \u042d"


def test_an_emoji_may_arrive_in_halves(host):
    assert show(host, "\ud83d", "\udc4d and \ud83d") == "[+1] and \ud83d"


@pytest.mark.parametrize(
    "fence",
    [
        "```py\n@\n```",
        "~~~\n```\n@\n~~~~",
        "````\n```\n@\n```\n@\n````",
        "```\n```py\n@\n        ```\n@\n```  ",
        "1. ```sh\r\n   @\r\n   ```\r",
        "> ```\n> @\n> ```",
    ],
)
def test_no_quote_or_backslash_goes_into_a_code_fence(host, fence):
    code = fence.replace("@", f"echo \u201cit\u2019s {ARROW}")
    assert show(host, f"{QUOTED}\n{code}\n{QUOTED}") == f'"so"\n{code}\n"so"'


@pytest.mark.parametrize(
    "start", ["```a``` b", "[link](x)", "{a} or {", "[1] note", '"quoted" and']
)
def test_prose_that_looks_like_the_start_of_code_is_still_prose(host, start):
    assert show(host, f"{start} {QUOTED}\n{QUOTED}") == f'{start} "so"\n"so"'


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("shape", [lambda s: {"a": ["}", s]}, lambda s: [1, s], lambda s: s])
def test_a_json_reply_stays_as_it_is(host, indent, shape):
    reply = json.dumps(shape(f"{QUOTED} \u2572 {ARROW}"), indent=indent, ensure_ascii=False)
    assert show(host, "\n", reply) == f"\n{reply}"


def test_json_keys_are_not_merged_and_prose_resumes_after_it(host):
    keys = f'{{"{ARROW}": 1,\n"\u27f6": 2}}'
    assert show(host, f"Here:\n{keys}\n{QUOTED}") == f'Here:\n{keys}\n"so"'


PIECES = [*'a \n\r{}[]":', "```", "\n```\n", ARROW, QUOTED, "\u2014", "\u26a0", "\ufe0f", "\ufeff"]


@given(st.lists(st.sampled_from([*PIECES, "\N{ROCKET}"]), max_size=30).map("".join), st.data())
def test_the_text_is_the_same_however_the_chunks_fall(host, text, data):
    cuts = sorted(data.draw(st.sets(st.integers(0, len(text)))))
    chunks = [text[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
    assert show(host, *chunks) == show(host, *text) == show(host, text)
