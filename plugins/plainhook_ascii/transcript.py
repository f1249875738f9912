"""Rewrites what the assistant has said, in the copy of the transcript that goes to the model."""

from plainhook import Context, ModelRequest, hookimpl


class Transcript:
    order = 700
    project_options = True

    def __init__(self, context: Context) -> None:
        self._context = context

    def retell(self, text: str) -> str:
        return self._context.rewrite(text, "transcript")

    @hookimpl
    def session_context(self, event: ModelRequest) -> None:
        for message in event.messages:
            for part in message.content:
                said = message.role == "assistant" and part.type == "text"
                if part.text and (said or part.type == "compaction"):
                    part.text = self.retell(part.text)

    # A title request holds the user's words alone, so it needs no hook.
    session_compaction = session_generate = session_context
