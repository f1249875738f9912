"""What the model is told of each tool: its description and its parameters."""

from plainhook_suite._shared.schemas import field, parameters

MAX_LINES = 200
_MAX_WAIT_SECONDS = 600
_WAIT = "Seconds to wait first for the task to end."
_ID = field("string", "The task's id.")


RUN = (
    "Run a shell command in the background, such as a build, a test run or a server, and return "
    "at once. The result says how you will get its exit code and last lines, so do not poll. "
    "It can read no input.",
    parameters(
        "command",
        "description",
        command={"type": "string", "minLength": 1, "maxLength": 100_000},
        description={"type": "string", "description": "A few words on what it does."},
        cwd={"type": "string", "description": "Its directory. The default is the project's."},
        timeout={"type": "number", "minimum": 0, "description": "Seconds until it is killed."},
    ),
)
STATUS = ("Show the status and exit code of one background task, or of all.", parameters(id=_ID))
OUTPUT = (
    "Read the last lines that a background task has printed.",
    parameters(
        "id",
        id=_ID,
        tail={"type": "integer", "default": 50, "description": f"Lines, {MAX_LINES} at most."},
        wait=field("number", _WAIT, default=0, minimum=0, maximum=_MAX_WAIT_SECONDS),
    ),
)
KILL = ("End a background task and every process that it started.", parameters("id", id=_ID))
