"""What is particular to a hand-written loop on the `anthropic` or `openai` SDK."""

import copy
import json
from pathlib import Path

import anthropic
import openai
import pytest
from anthropic.types import Message, TextBlock
from openai.types.chat import ChatCompletion, ChatCompletionMessage
from openai.types.responses import Response

from conformance.drivers.sdk import client, scripted
from plainhook._plugins import shape
from plainhook.adapters.sdk import AnthropicLoop, ChatLoop, ResponsesLoop, ShapeError
from support.plugins import Probe
from support.script import DONE, Reply

DASH = "\N{EM DASH}"
TEXT, GO = f"a {DASH} b", {"role": "user", "content": "go"}
WRITE = {"path": "a.md", "content": TEXT}
USE = {"type": "tool_use", "id": "t", "name": "write_file", "input": WRITE}
FUNCTION = {"name": "write_file", "arguments": json.dumps(WRITE)}
CHAT_CALL = {"id": "t", "type": "function", "function": FUNCTION}
FUNCTION_CALL = {"type": "function_call", "call_id": "t", **FUNCTION}


def message(*content, **fields):
    return Message.construct(role="assistant", content=list(content), usage={}, **fields)


def completion(call, **fields):
    choice = {"message": {"role": "assistant", "tool_calls": [call]}, **fields}
    return ChatCompletion.construct(choices=[choice])


def response(*output, **fields):
    return Response.construct(output=list(output), **fields)


def never(name, arguments):
    pytest.fail(f"{name} was run")


def test_only_unsigned_text_changes_in_what_anthropics_client_sends(make_host):
    def content(dash):
        return [
            {"type": "text", "text": TEXT},
            {"type": "thinking", "thinking": TEXT, "signature": "s"},
            {"type": "text", "text": f"a {dash} b", "cache_control": {"type": "ephemeral"}},
            USE,
        ]

    result = {"type": "tool_result", "tool_use_id": "t", "content": TEXT}
    answer = {"role": "user", "content": [result, {"type": "text", "text": TEXT}]}
    history = [GO, {"role": "assistant", "content": message(*content(DASH)).content}, answer]
    before, bodies = copy.deepcopy(history), scripted([DONE])
    request = AnthropicLoop(make_host()).request(
        model="m", max_tokens=9, messages=iter(history), system=anthropic.omit
    )
    client(anthropic.Anthropic).messages.create(**request)
    assert bodies[0]["messages"] == [GO, {"role": "assistant", "content": content("-")}, answer]
    assert history == before and "system" not in bodies[0]


def test_a_citation_follows_its_words_in_what_openais_client_sends(make_host):
    text = "Wait\N{HORIZONTAL ELLIPSIS} see here"
    cited = {"type": "url_citation", "start_index": 10, "end_index": 14, "url": "u", "title": "t"}
    part = {"type": "output_text", "text": text, "annotations": [cited]}
    said = response({"type": "message", "id": "m", "role": "assistant", "content": [part]})
    bodies = scripted([Reply("done")])
    request = ResponsesLoop(make_host()).request(model="m", input=[GO, *said.output])
    client(openai.OpenAI).responses.create(**request)
    (sent,) = bodies[0]["input"][1]["content"]
    start, end = (sent["annotations"][0][key] for key in ("start_index", "end_index"))
    assert (sent["text"], sent["text"][start:end]) == ("Wait... see here", "here")


def test_a_rewritten_reply_is_sent_without_what_openais_client_parsed(make_host):
    bodies, sdk = scripted([Reply(TEXT), DONE]), client(openai.OpenAI)
    said = sdk.responses.parse(model="m", input=[GO])
    assert "parsed" in said.output[0].content[0].to_dict()
    sdk.responses.create(**ResponsesLoop(make_host()).request(model="m", input=[GO, *said.output]))
    (sent,) = bodies[1]["input"][1]["content"]
    assert sent["text"] == "a - b" and "parsed" not in sent


@pytest.mark.parametrize(
    ("kind", "reply"),
    [
        (AnthropicLoop, message(USE, stop_reason="max_tokens")),
        (ChatLoop, completion(CHAT_CALL, finish_reason="length")),
        (ChatLoop, completion(CHAT_CALL | {"function": FUNCTION | {"arguments": '{"path'}})),
        (ResponsesLoop, response(FUNCTION_CALL, status="incomplete")),
    ],
)
def test_a_call_that_was_cut_off_is_not_run(make_host, kind, reply):
    assert "was not run" in str(kind(make_host()).follow_up(reply, never))


def test_the_responses_apis_own_tools(make_host):
    def invoke(name, arguments):
        ran.append((name, arguments))
        return "Done."

    operation = {"type": "create_file", "path": "a.md", "diff": f"+{TEXT}\n"}
    patch = f"*** Begin Patch\n*** Add File: b.md\n+{TEXT}\n*** End Patch"
    reply = response(
        {"type": "apply_patch_call", "call_id": "p", "operation": operation},
        {"type": "custom_tool_call", "call_id": "c", "name": "apply_patch", "input": patch},
        {"type": "shell_call", "call_id": "s", "action": {"commands": ["ls", "forbidden", "pwd"]}},
    )
    ran, host = [], make_host({"patch": {"addedLines": True}}, plugins=[Probe()])
    patched, custom, shell = ResponsesLoop(host).follow_up(reply, invoke)
    assert ran == [
        ("apply_patch", operation | {"diff": "+a - b\n"}),
        ("apply_patch", {"input": patch.replace(DASH, "-")}),
        ("shell", {"command": "ls"}),
    ]
    assert (patched["type"], patched["status"]) == ("apply_patch_call_output", "completed")
    assert custom["type"] == "custom_tool_call_output" and "Substituted" in custom["output"]
    assert [each["stdout"] + each["stderr"] for each in shell["output"]] == ["Done.", "Not that."]


def test_a_program_gets_its_calls_result_as_it_is(make_host):
    loop, written = AnthropicLoop(make_host()), []
    nested = message(USE | {"caller": {"type": "code_execution_20250825", "tool_id": "x"}})
    result = loop.run_tool(nested.content[0], lambda _, given: written.append(given) or {"ok": 1})
    assert (written[0]["content"], result["content"]) == ("a - b", '{"ok": 1}')


def test_your_own_tool_wins_a_clash(make_host):
    loop = ChatLoop(make_host(plugins=[Probe()]))
    own = {"type": "function", "function": {"name": "store"}}
    tools = loop.request(messages=[GO], tools=[own])["tools"]
    assert [tool["function"]["name"] for tool in tools] == ["store", "wait"]
    call = CHAT_CALL | {"function": {"name": "store", "arguments": "{}"}}
    assert loop.run_tool(call, lambda *_: "Mine.")["content"] == "Mine."


def test_a_shape_that_is_not_understood_is_an_error(make_host):
    async def async_tool(name, arguments):
        return "Done."

    host = make_host()
    messages, chat, responses = AnthropicLoop(host), ChatLoop(host), ResponsesLoop(host)
    in_chat = {"role": "assistant", "content": TEXT, "tool_calls": [CHAT_CALL]}
    in_messages = {"role": "assistant", "content": [USE]}
    mistakes = [
        lambda: messages.request(messages=[in_chat]),
        lambda: messages.request(messages=[TEXT]),
        lambda: messages.request(messages=[{"role": "user", "content": [TEXT]}]),
        lambda: messages.request(input=[GO]),
        lambda: messages.follow_up(completion(CHAT_CALL), never),
        lambda: messages.run_tool(CHAT_CALL, never),
        lambda: messages.run_tool(USE, async_tool),
        lambda: messages.run_tool(USE, lambda *_: object()),
        lambda: list(messages.display_stream([message()])),
        lambda: chat.request(messages=[in_messages]),
        lambda: chat.request(messages=[completion(CHAT_CALL)]),
        lambda: chat.follow_up(message(USE), never),
        lambda: chat.run_tool(FUNCTION_CALL, never),
        lambda: responses.request(input=[in_chat]),
        lambda: responses.request(input=[in_messages]),
        lambda: responses.request(input=[response(FUNCTION_CALL).output]),
        lambda: responses.request(messages=[GO]),
        lambda: responses.follow_up(message(USE), never),
        lambda: responses.follow_up(response({"type": "computer_call", "call_id": "c"}), never),
    ]
    for mistake in mistakes:
        with pytest.raises(ShapeError, match="expected"):
            mistake()


def test_an_unknown_block_with_text_is_a_warning(make_host, caplog):
    said = {"role": "assistant", "content": [{"type": "new_kind", "text": TEXT}]}
    assert AnthropicLoop(make_host()).request(messages=[said])["messages"] == [said]
    assert "'new_kind' is sent as it is" in caplog.text


@pytest.mark.parametrize(
    ("hook", "event"),
    [
        ("context", {"messages": [ChatCompletionMessage(role="assistant", content=TEXT)]}),
        ("context", {"messages": [GO | {"content": [TextBlock(type="text", text=TEXT)]}]}),
        ("context", {"messages": [GO | {"content": [{"type": "output_text", "text": TEXT}]}]}),
        ("context", {"input": [GO]}),
        ("execute.before", USE),
    ],
)
def test_dispatch_warns_of_an_sdks_shape(make_host, caplog, hook, event):
    shape._warn.cache_clear()
    host = make_host()
    host.dispatch("context", {"messages": [GO, {"role": "assistant", "content": TEXT}]})
    assert not caplog.text
    host.dispatch(hook, event)
    assert "use plainhook.adapters.sdk" in caplog.text


def test_the_manuals_loop_runs(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs" / "sdk.md").read_text("utf-8")
    exec(page.partition("```python\n")[2].partition("```")[0], sample := {})
    monkeypatch.chdir(tmp_path)
    bodies = scripted([Reply(TEXT, "write_file", WRITE), Reply(TEXT)])
    assert sample["ask"](client(anthropic.Anthropic), "m", "go") == "a - b"
    assert (tmp_path / "a.md").read_text() == bodies[1]["messages"][1]["content"][0]["text"]
    assert (tmp_path / "a.md").read_text() == "a - b"
