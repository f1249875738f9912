"""The exceptions that callers and plugins may catch."""


class PlainhookError(Exception):
    """A fault that the user can fix. Its message is one line that says how."""


class OptionsError(PlainhookError, ValueError):
    """An option is unknown, has the wrong type, or cannot be read."""


class PluginError(PlainhookError):
    """A plugin breaks the host's rules."""


class Refused(Exception):
    """A tool call must not run. The model reads the message, so name a way forward."""


def explain(error: BaseException) -> str:
    """One line about an exception, with its type unless the message was written for users."""
    # The validators of attrs put the whole field after their message.
    is_from_attrs = any(type(each).__name__ == "Attribute" for each in error.args[1:2])
    message = " ".join(str(error.args[0] if is_from_attrs else error).split())
    if isinstance(error, PlainhookError | Refused):
        return message
    return f"{type(error).__name__}: {message}".removesuffix(": ")
