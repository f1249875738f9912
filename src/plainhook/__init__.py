"""Keeps a coding agent's text plain ASCII without harming a file.

The public names are listed in `_public`, and imported when one is first used. So a command hook
that has nothing to do can end without importing them.
"""

TYPE_CHECKING = False  # Type checkers know this name, and `typing` is slow to import.

if TYPE_CHECKING:
    from plainhook._public import *  # noqa: F403
else:

    def __getattr__(name):
        from importlib import import_module
        from importlib.util import find_spec

        if name.isidentifier() and find_spec(f"plainhook.{name}"):  # `from plainhook import files`
            return import_module(f"plainhook.{name}")
        public = import_module("plainhook._public")
        if name != "__all__" and name not in public.__all__:
            raise AttributeError(f"module 'plainhook' has no attribute {name!r}")
        globals().update({each: getattr(public, each) for each in ("__all__", *public.__all__)})
        return globals()[name]

    def __dir__():
        return sorted({*__getattr__("__all__"), *globals()})
