"""What the model is told of each tool: its description and its parameters."""

from typing import Any

MOST_LINES = 200
_ID = {"type": "string", "description": "The task's id."}


def _object(*required: str, **properties: dict[str, Any]) -> dict[str, Any]:
    # Closed, or the shell tool's `workdir` would be ignored and a command run in the wrong place.
    closed = {"required": list(required), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


RUN = (
    "Run a shell command in the background, such as a build, a test run or a server, and return "
    "at once. When it ends you get its exit code and last lines in a message, so do not poll. "
    "It has no terminal and no input.",
    _object(
        "command",
        "description",
        command={"type": "string", "minLength": 1, "maxLength": 100_000},
        description={"type": "string", "description": "A few words on what it does."},
        cwd={"type": "string", "description": "Its directory. The default is the project's."},
        timeout={"type": "number", "minimum": 0, "description": "Seconds until it is killed."},
    ),
)
STATUS = ("Show the status and exit code of one background task, or of all.", _object(id=_ID))
OUTPUT = (
    "Read the last lines that a background task has printed.",
    _object(
        "id",
        id=_ID,
        tail={"type": "integer", "default": 50, "description": f"Lines, {MOST_LINES} at most."},
    ),
)
KILL = ("End a background task and every process that it started.", _object("id", id=_ID))
