"""The worker's reading of each wire format, driven as the shim drives it."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plainhook import Host
from plainhook.adapters.opencode.reply import rewrite_body, rewrite_frame
from support.rig.wire_formats import chat, frame, gemini, messages, responses, sse

ARROW = "\N{RIGHTWARDS ARROW}"
FORMATS = pytest.mark.parametrize("speak", [chat, messages, responses])
PIECES = [*"a \n\u2028\u8a2d\u2014\u201c\u2705\U0001f680\ud83d\ude80", ARROW, "\n```\n", "data: "]
TURNS = st.fixed_dictionaries(
    {"text": st.lists(st.lists(st.sampled_from(PIECES), max_size=4).map("".join), max_size=6)},
    optional={"reasoning": st.just(f"why {ARROW}"), "tool": st.just(("shell", {"a": ARROW}))},
)


@pytest.fixture(scope="module")
def host():
    with Host({"recommended": True}) as host:
        yield host


def relay(host, body, cuts=(), dies=False):
    """What OpenCode reads of `body`. If the worker `dies`, it does so at the last cut."""
    cuts = sorted(cut % (len(body) + 1) for cut in cuts)
    answer, ready = {"unread": "", "rescue": "", "memo": None}, ""
    for start, end in zip([0, *cuts], [*cuts, None], strict=True):
        fresh = answer["unread"] + body[start:end].decode("latin-1")
        if dies and end is None:
            return (ready + answer["rescue"] + fresh).encode("latin-1")
        params = {"sessionID": "s", "bytes": fresh, "last": end is None, "memo": answer["memo"]}
        answer = json.loads(json.dumps(rewrite_body(host, params)))
        ready += answer["ready"]
    return ready.encode("latin-1")


def events_of(body):
    return [json.loads(data) for data in re.findall(rb"data: (\{[^\r\n]*)", body)]


def text_of(event):
    if event.get("choices"):
        return event["choices"][0]["delta"].get("content")
    if event.get("type") == "response.output_text.delta":
        return event["delta"]
    return (
        event.get("delta", {}).get("text") if event.get("type") == "content_block_delta" else None
    )


def streamed(events):
    return "".join(text_of(event) or "" for event in events)


def shown(host, turn):
    stream = host.reply()
    return stream.feed("".join(turn["text"])) + stream.finish()


def in_utf16(text):
    return text.encode("utf-16", "surrogatepass")


@FORMATS
@settings(max_examples=60)
@given(TURNS, st.sampled_from(["\n", "\r\n", "\r"]), st.lists(st.integers(0), max_size=8))
def test_only_the_text_changes_however_the_bytes_fall(host, speak, turn, line_end, cuts):
    events = list(speak(turn))
    body = b"".join(sse(event, line_end) for event in events)
    out = relay(host, body, cuts)
    assert out == relay(host, body)
    assert in_utf16(streamed(events_of(out))) == in_utf16(shown(host, turn))

    untouched = [e for e in events if not text_of(e) and '"output_text' not in frame(e)]
    untouched = [e for e in untouched if e.get("type") != "response.output_text.done"]
    pattern = b".*".join(re.escape(sse(event, line_end)) for event in untouched)
    assert re.match(pattern, out, re.DOTALL)


@FORMATS
@settings(max_examples=40)
@given(st.lists(st.text("ab \n", max_size=4), max_size=6), st.lists(st.integers(0), min_size=1))
def test_the_rescue_event_leaves_no_text_behind(host, speak, text, cuts):
    body = b"".join(map(sse, speak({"text": text})))
    assert streamed(events_of(relay(host, body, cuts, dies=True))) == "".join(text)


@pytest.mark.parametrize(
    ("speak", "next_event"),
    [(chat, "tool_calls"), (messages, "content_block_stop"), (responses, "output_text.done")],
)
def test_held_text_goes_out_just_before_its_part_ends(host, speak, next_event):
    body = b"".join(map(sse, speak({"text": ["a", ARROW], "tool": ("shell", {})})))
    events = events_of(relay(host, body))
    [place] = [at for at, event in enumerate(events) if text_of(event)]
    assert text_of(events[place]) == "a->"
    assert next_event in frame(events[place + 1])


@pytest.mark.parametrize(
    "ending",
    [b"", b"data: [DONE]\n\n", b"data: [DONE]", b'data: {"error":"x"}\n\n', b'data: {"choi'],
)
def test_held_text_survives_a_stream_that_ends_badly(host, ending):
    out = relay(host, sse({"choices": [{"delta": {"content": ARROW}}]}) + ending)
    assert out.endswith(b'"->"}}]}\n\n' + ending)


def test_a_last_event_needs_no_blank_line(host):
    out = relay(host, sse({"choices": [{"delta": {"content": ARROW}}]}).rstrip())
    assert [streamed(events_of(block)) for block in out.split(b"\n\n")] == ["", "->", ""]


def test_text_may_share_a_chunk_with_the_finish(host):
    last = {"choices": [{"delta": {"content": ARROW}, "finish_reason": "stop"}]}
    [event] = events_of(relay(host, sse(last)))
    assert event == {"choices": [{"delta": {"content": "->"}, "finish_reason": "stop"}]}


def test_a_rewritten_event_keeps_its_other_fields(host):
    body = (
        b': hi\nid: 7\ndata:{"choices":\ndata:[{"delta":{"content":"\\u2192\\n"}}]}\nretry: 1\n\n'
    )
    expected = b': hi\nid: 7\ndata: {"choices": [{"delta": {"content": "->\\n"}}]}\nretry: 1\n\n'
    assert relay(host, body) == expected


@settings(max_examples=60)
@given(TURNS, st.binary(), st.lists(st.integers(0), max_size=4))
def test_other_formats_and_noise_pass_byte_for_byte(host, turn, noise, cuts):
    body = b"".join(map(sse, gemini(turn))) + b"data: " + noise + b"\n\n" + noise
    assert relay(host, body, cuts) == body


KEYS = "type choices delta content text index item part response output content_block error"
WORDS = """
    output_text message text text_delta content_block_delta content_block_start response.completed
    response.output_text.delta response.output_item.done response.content_part.done
"""
SHAPES = st.recursive(
    st.sampled_from([None, 0, True, *WORDS.split()]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
    max_leaves=8,
)


@given(st.lists(SHAPES, max_size=4))
def test_events_of_any_shape_do_no_harm(host, shapes):
    body = b"".join(b"data: %b\n\n" % frame(shape).encode() for shape in shapes)
    out = relay(host, body)
    assert out == body or b'""' in out  # Only holding text back may change anything.


@settings(max_examples=60)
@given(TURNS)
def test_on_a_websocket_each_frame_gives_one_and_every_copy_of_the_text_agrees(host, turn):
    memo, events = None, []
    for event in responses(turn):
        answer = rewrite_frame(host, {"sessionID": "s", "frame": frame(event), "memo": memo})
        if "reasoning" in event["type"] or "function_call" in event["type"]:
            assert answer["frame"] == frame(event)
        memo = json.loads(json.dumps(answer["memo"]))
        events.append(json.loads(answer["frame"]))
    items = [e["item"] for e in events if e["type"] == "response.output_item.done"]
    [stored] = [item["content"][0]["text"] for item in items if item["type"] == "message"]
    assert in_utf16(streamed(events)) == in_utf16(stored) == in_utf16(shown(host, turn))
    assert events[-1]["response"]["output"] == items
    assert memo is None


def places(value):
    """Each container and key in a JSON value."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@FORMATS
@settings(max_examples=60)
@given(TURNS, st.data())
def test_a_stream_with_damaged_fields_is_still_relayed_event_for_event(host, speak, turn, data):
    events = [json.loads(frame(e)) for e in speak(turn) if frame(e).startswith("{")]
    for holder, key in data.draw(st.lists(st.sampled_from(list(places(events))), max_size=3)):
        holder[key] = data.draw(SHAPES)
    blocks = [b"data: %b\n\n" % json.dumps(event).encode() for event in events]
    body = b"".join(blocks)
    out = relay(host, body, data.draw(st.lists(st.integers(0), max_size=4)))
    assert out == relay(host, body)
    assert len([json.loads(text) for text in re.findall(rb"(?m)^data: (.*)", out)]) >= len(events)
    assert all(
        block in out for block in blocks if not re.search(rb'"(?:text|content|delta)"', block)
    )

    memo = None
    for event in events:
        answer = rewrite_frame(host, {"sessionID": "s", "frame": json.dumps(event), "memo": memo})
        memo = answer["memo"]
        assert type(json.loads(answer["frame"])) is type(event)


@FORMATS
@settings(max_examples=60)
@given(TURNS, st.integers(0), st.integers(0, 30), st.binary(max_size=4), st.lists(st.integers(0)))
def test_damaged_bytes_come_out_alike_however_they_fall(host, speak, turn, at, size, noise, cuts):
    body = b"".join(map(sse, speak(turn)))
    at %= len(body)
    body = body[:at] + noise + body[at + size :]
    assert relay(host, body, cuts) == relay(host, body)
