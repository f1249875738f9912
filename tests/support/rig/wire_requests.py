"""The body of a request in each provider's protocol, as a `Request`.

Whatever is neither the model's own text nor a tool's result counts as `user` text, since each
program has its own role for what a hook adds.
"""

from support.script import Request


def chat(body):
    request = Request(tools=[tool.get("function", tool).get("name") for tool in body["tools"]])
    for message in body["messages"]:
        lists = {"assistant": request.said, "tool": request.results}
        text = _text(message.get("content"))
        if text or message["role"] == "tool":
            lists.get(message["role"], request.user).append(text)
    return request


def messages(body):
    request = Request(tools=[tool["name"] for tool in body["tools"]])
    for message in body["messages"]:
        for block in _blocks(message["content"]):
            if block["type"] == "tool_result":
                parts = _blocks(block["content"])
                request.results.append(_text(parts))
                request.images += [part["source"]["data"] for part in parts if "source" in part]
            elif block["type"] == "text":
                texts = request.said if message["role"] == "assistant" else request.user
                texts.append(block["text"])
    return request


def responses(body):
    request = Request(tools=[tool.get("name", tool["type"]) for tool in body.get("tools", [])])
    for item in body["input"]:
        if item.get("type", "").endswith("_output"):
            request.results.append(_text(item["output"]))
        elif "role" in item:
            texts = request.said if item["role"] == "assistant" else request.user
            texts.append(_text(item.get("content")))
    return request


def gemini(body):
    declared = [each for tool in body["tools"] for each in tool.get("functionDeclarations", [])]
    request = Request(tools=[each["name"] for each in declared])
    for content in body["contents"]:
        for part in content["parts"]:
            if "functionResponse" in part:
                values = part["functionResponse"]["response"].values()
                request.results.append("\n".join(map(str, values)))
            elif "text" in part:
                (request.said if content["role"] == "model" else request.user).append(part["text"])
    return request


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _text(content):
    return "\n".join(block["text"] for block in _blocks(content) if "text" in block)
