"""For an adapter that runs as a process of its own, and so takes its options from config files."""

from plainhook._config import ConfigFiles, project_root
from plainhook._config import load as load_options
from plainhook._config import protected as protected_tools
from plainhook._config import user_file as user_config_file
from plainhook._hook_filter import entry_name, file_state, filter_file, filter_key
from plainhook._options.adapter_options import AdapterOptions
from plainhook._options.schema import merge as merge_options
from plainhook._options.schema import split as split_options
from plainhook._plugins.checkup import missing_extras
from plainhook._plugins.dispatch import HOOKS, check_failed_refusal, run_sync
from plainhook._sessions.store import state_directory

__all__ = [
    "HOOKS",
    "AdapterOptions",
    "ConfigFiles",
    "check_failed_refusal",
    "entry_name",
    "file_state",
    "filter_file",
    "filter_key",
    "load_options",
    "merge_options",
    "missing_extras",
    "project_root",
    "protected_tools",
    "run_sync",
    "split_options",
    "state_directory",
    "user_config_file",
]
