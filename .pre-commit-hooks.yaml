# The `--` keeps a file whose name starts with a dash from being read as an option.
- id: plainhook-check
  name: plainhook check
  description: List dashes, curly quotes, arrows and emoji that can safely become ASCII.
  entry: plainhook check
  args: ["--"]
  language: python
  types: [text]
  require_serial: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: plainhook-fix
  name: plainhook fix
  description: Replace them with ASCII in comments, docstrings and the prose of documents.
  entry: plainhook fix
  args: ["--"]
  language: python
  types: [text]
  require_serial: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: plainhook-commit-msg
  name: plainhook fix (commit message)
  description: Replace them in the commit message.
  entry: plainhook fix
  language: python
  always_run: true
  stages: [commit-msg]
  minimum_pre_commit_version: "3.2.0"
