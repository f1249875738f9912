"""A scripted turn as the events of each provider's stream.

A turn has `text` (a list of pieces), and may have `reasoning` (a string) and `tool` (name, input).
"""

import json


def chat(turn, number=1):
    def chunk(delta, finish_reason=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return {"id": f"chat_{number}", "object": "chat.completion.chunk", "choices": [choice]}

    yield chunk({"role": "assistant", "content": ""})
    if "reasoning" in turn:
        yield chunk({"reasoning_content": turn["reasoning"]})
    for piece in turn["text"]:
        yield chunk({"content": piece})
    if "tool" in turn:
        function = {"name": turn["tool"][0], "arguments": _arguments(turn)}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        yield chunk({"tool_calls": [call]})
    yield chunk({}, "tool_calls" if "tool" in turn else "stop")
    yield {"id": f"chat_{number}", "choices": [], "usage": {"prompt_tokens": 9}}


def messages(turn, number=1):
    blocks = []
    if "reasoning" in turn:
        thought = {"type": "thinking_delta", "thinking": turn["reasoning"]}
        signature = {"type": "signature_delta", "signature": "c2lnbmVk"}
        blocks.append(({"type": "thinking", "thinking": ""}, [thought, signature]))
    pieces = [{"type": "text_delta", "text": piece} for piece in turn["text"]]
    blocks.append(({"type": "text", "text": ""}, pieces))
    if turn.get("thinks_again"):
        blocks.append(blocks[0])
    if "tool" in turn:
        use = {"type": "tool_use", "id": f"toolu_{number}", "name": turn["tool"][0], "input": {}}
        blocks.append((use, [{"type": "input_json_delta", "partial_json": _arguments(turn)}]))

    usage = {"input_tokens": 9, "output_tokens": 1}
    message = {"id": f"msg_{number}", "content": [], "usage": usage}
    yield {"type": "message_start", "message": message}
    for index, (block, deltas) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "ping"}
        yield {"type": "content_block_stop", "index": index}
    stop = {"stop_reason": "tool_use" if "tool" in turn else "end_turn"}
    yield {"type": "message_delta", "delta": stop, "usage": {"output_tokens": 5}}
    yield {"type": "message_stop"}


def responses(turn, number=1):
    output = []

    def item(opening, closing, *events):
        place = {"output_index": len(output)}
        yield {"type": "response.output_item.added", **place, "item": opening}
        for kind, fields in events:
            yield {"type": f"response.{kind}", "item_id": opening["id"], **place, **fields}
        output.append(opening | closing)
        yield {"type": "response.output_item.done", **place, "item": output[-1]}

    response = {"id": f"resp_{number}", "output": []}
    yield {"type": "response.created", "response": response}
    if thought := turn.get("reasoning"):
        yield from item(
            {"type": "reasoning", "id": f"rs_{number}", "summary": []},
            {
                "summary": [{"type": "summary_text", "text": thought}],
                "encrypted_content": "c2VjcmV0",
            },
            ("reasoning_summary_text.delta", {"summary_index": 0, "delta": thought}),
            ("reasoning_summary_text.done", {"summary_index": 0, "text": thought}),
        )
    part, first = {"type": "output_text", "text": "".join(turn["text"])}, {"content_index": 0}
    yield from item(
        {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": []},
        {"content": [part]},
        ("content_part.added", {**first, "part": part | {"text": ""}}),
        *(("output_text.delta", {**first, "delta": piece}) for piece in turn["text"]),
        ("output_text.done", {**first, "text": part["text"]}),
        ("content_part.done", {**first, "part": part}),
    )
    if "tool" in turn:
        call = {"id": f"fc_{number}", "call_id": f"call_{number}", "name": turn["tool"][0]}
        yield from item(
            {"type": "function_call", **call, "arguments": ""},
            {"arguments": _arguments(turn)},
            ("function_call_arguments.delta", {"delta": _arguments(turn)}),
        )
    if "custom_tool" in turn:  # It takes free text, not JSON.
        name, text = turn["custom_tool"]
        call = {"id": f"ctc_{number}", "call_id": f"call_{number}", "name": name}
        yield from item({"type": "custom_tool_call", **call, "input": ""}, {"input": text})
    usage = {"input_tokens": 9, "output_tokens": 5, "total_tokens": 14}
    yield {"type": "response.completed", "response": response | {"output": output, "usage": usage}}


def gemini(turn, number=1):
    for piece in turn["text"]:
        yield {"candidates": [{"content": {"role": "model", "parts": [{"text": piece}]}}]}
    if "tool" in turn:
        call = {"functionCall": {"name": turn["tool"][0], "args": turn["tool"][1]}}
        yield {"candidates": [{"content": {"role": "model", "parts": [call]}}]}
    if turn.get("signed"):  # As Gemini 3 ends a streamed text.
        part = {"text": "", "thoughtSignature": "c2lnbmVk"}
        yield {"candidates": [{"content": {"role": "model", "parts": [part]}}]}
    yield {"candidates": [{"finishReason": "STOP"}], "responseId": f"gemini_{number}"}


def frame(event):
    return json.dumps(event, ensure_ascii=False, separators=(",", ":"))


def sse(event, line_end="\n"):
    """Raw UTF-8, as providers send it. A lone surrogate becomes its JSON escape."""
    name = [f"event: {event['type']}"] if "type" in event else []
    return line_end.join([*name, f"data: {frame(event)}", "", ""]).encode(errors="backslashreplace")


def _arguments(turn):
    return json.dumps(turn["tool"][1], ensure_ascii=False)
