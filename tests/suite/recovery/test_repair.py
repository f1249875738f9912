"""What becomes of an outgoing transcript that a provider would refuse, or has refused."""

import pytest

from support import recorded

NO_RESULT = "tool_use ids were found without tool_result blocks"


def part(short):
    """`?a` is a call, `!a` its result and `~a` a thought. Anything else is text."""
    name = short[1:]
    result = {"type": "text", "value": "ok"}
    return {
        "?": {"type": "tool-call", "id": name, "name": "read", "input": {}},
        "!": {"type": "tool-result", "id": name, "name": "read", "result": result},
        "~": {"type": "reasoning", "text": name},
    }.get(short[0], {"type": "text", "text": short})


def transcript(text):
    """Messages are separated by commas, and each starts with its role."""
    words = [message.split() for message in text.split(",")]
    return [{"role": role, "content": [*map(part, parts)]} for role, *parts in words]


def outline(messages):
    """The reverse of `transcript`. A result that stands in for a lost one is `*a`."""

    def short(part):
        if part["type"] == "tool-result":
            return ("*" if part["result"]["type"] == "error" else "!") + part["id"]
        mark = {"tool-call": "?", "reasoning": "~"}.get(part["type"], "")
        return mark + (part.get("id") or part["text"].split()[0])

    return ", ".join(" ".join([m["role"], *map(short, m["content"])]) for m in messages)


@pytest.fixture
def host(make_host):
    return make_host({"recovery": True})


def send(host, messages, session="ses_1"):
    return host.dispatch("context", {"sessionID": session, "messages": messages})["messages"]


def sent(host, text, session="ses_1"):
    return outline(send(host, transcript(text), session))


def object_to(host, message):
    error = {"message": message, "status": 400}
    event = {"sessionID": "ses_1", "error": error, "attempt": 2, "decision": {"retry": False}}
    host.dispatch("retry", event)


@pytest.mark.parametrize(
    ("given", "mended"),
    [
        ("assistant ?a, user go", "assistant ?a, tool *a, user go"),
        ("assistant ?a", "assistant ?a, tool *a"),
        ("assistant ?a ?b, tool !b, user go", "assistant ?a ?b, tool !b, tool *a, user go"),
        ("assistant ?a, assistant hi, user go", "assistant ?a, tool *a, assistant hi, user go"),
        ("assistant ?a, user go, tool !a", "assistant ?a, tool !a, user go"),
        (
            "assistant ?a, user go, assistant ?a, tool !a",
            "assistant ?a, tool *a, user go, assistant ?a, tool !a",
        ),
        (
            "assistant ?a, assistant ?a, tool !a, user go",
            "assistant ?a, assistant ?a, tool !a, user go",
        ),
        ("assistant ?a, assistant ?b, tool !a", "assistant ?a, assistant ?b, tool !a, tool *b"),
    ],
)
def test_each_call_gets_its_result_before_any_provider_objects(host, given, mended):
    assert sent(host, given) == mended
    assert send(host, once := send(host, transcript(given))) == once


@pytest.mark.parametrize("name", ["context", "context.after-native-compaction", "compaction"])
def test_a_sound_request_is_not_touched(host, make_host, name):
    hook, event = name.partition(".")[0], recorded(name)

    assert host.dispatch(hook, event) == make_host().dispatch(hook, event)


def test_a_result_with_no_call_goes_only_once_the_provider_objects(host):
    given = "tool !gone, assistant ?a, tool !a, tool !a"
    assert sent(host, given) == given

    object_to(host, NO_RESULT)

    assert sent(host, given) == "assistant ?a, tool !a"
    assert sent(host, given, "ses_2") == given


@pytest.mark.parametrize(
    "complaint",
    [
        "the first block must be thinking",
        "it must start with a thinking block (before the last `tool_use` and `tool_result` blocks)",
    ],
)
def test_thinking_is_put_first_and_if_that_fails_dropped(host, complaint):
    given = "assistant hi ~x ?a, tool !a"

    object_to(host, complaint)
    assert sent(host, given) == "assistant ~x hi ?a, tool !a, user Continue"
    object_to(host, complaint)
    assert sent(host, given) == "assistant hi ?a, tool !a, user Continue"


@pytest.mark.parametrize("complaint", ["thinking is disabled", "Invalid signature in thinking"])
def test_refused_thinking_stays_out_and_later_thinking_is_kept(host, complaint):
    object_to(host, complaint)

    assert sent(host, "assistant ~x, assistant ~y hi, user go") == "assistant hi, user go"
    later = sent(host, "assistant ~x, assistant ~y hi, user go, assistant ~z bye")
    assert later == "assistant hi, user go, assistant ~z bye"


def test_at_the_context_limit_results_shrink_and_later_requests_start_the_same(host):
    messages = transcript("assistant ?a, tool !a, assistant ?b, tool !b")
    for message in messages[1::2]:
        message["content"][0]["result"]["value"] = f"head {'x' * 9000} tail"

    def value(message):
        return message["content"][0]["result"]["value"]

    object_to(host, "prompt is too long")
    first = send(host, messages[:2])
    assert outline(first) == "assistant ?a, tool !a, user The"
    assert value(first[1]).endswith("tail")
    assert value(first[1]).startswith("head")
    assert "5010 characters cut" in value(first[1])
    assert send(host, messages) == first + messages[2:]

    object_to(host, "prompt is too long")
    assert "8010 characters cut" in value(send(host, messages)[1])


def test_without_auto_resume_the_users_next_request_is_still_mended(make_host):
    host = make_host({"recovery": {"autoResume": False}})

    object_to(host, "thinking is disabled")

    assert sent(host, "assistant ~x hi, user go") == "assistant hi, user go"
