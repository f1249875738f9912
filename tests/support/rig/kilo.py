"""The real Kilo CLI, which is driven like the OpenCode V1 that it is built on."""

from support.rig.opencode_v1 import OpenCodeV1
from support.rig.programs import npm_modules

VERSION = "7.7.9"
# `@kilocode/cli` only chooses among such packages, and would download four of them.
PACKAGE = "@kilocode/cli-linux-x64"
DISABLED = (
    *("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "EXTERNAL_SKILLS"),
    *("CLAUDE_CODE", "CODEBASE_INDEXING", "PRESENCE", "SESSION_INGEST", "SHARE"),
)


class Kilo(OpenCodeV1):
    name = "kilo"
    lock = {"packages": {"": {"dependencies": {"@kilocode/plugin": "*"}}}}

    def __init__(self, sandbox, model, **settings):
        super().__init__(sandbox, model, **settings)
        self.env |= {f"KILO_DISABLE_{feature}": "1" for feature in DISABLED}
        self.env |= {"KILO_TELEMETRY_LEVEL": "off", "KILO_NO_DAEMON": "1"}

    def _binary(self):
        return npm_modules(PACKAGE, VERSION) / PACKAGE / "bin" / "kilo"

    def _command(self, name):
        self.env["KILO_SERVER_PASSWORD"] = self.env.get("OPENCODE_PASSWORD", "")
        return super()._command(name)
