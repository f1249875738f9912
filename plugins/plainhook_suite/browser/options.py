"""The options of `browser`."""

import attrs

_CHANNELS = ("chrome", "msedge", "chromium")


@attrs.frozen
class BrowserOptions:
    enabled: bool = True
    headless: bool = True
    cdp_endpoint: str = ""
    channel: str = ""
    executable_path: str = ""
    navigation_timeout_ms: float = 15_000
    idle_timeout_ms: float = 300_000
    override_webfetch: bool = True
    artifacts_dir: str = ".opencode/artifacts/browser"

    def __attrs_post_init__(self) -> None:
        if self.channel not in ("", *_CHANNELS):
            raise ValueError(f"channel must be one of {', '.join(_CHANNELS)}, not {self.channel!a}")
        amounts = {
            "navigationTimeoutMs": self.navigation_timeout_ms,
            "idleTimeoutMs": self.idle_timeout_ms,
        }
        for key, amount in amounts.items():
            if not amount > 0:
                raise ValueError(f"{key} must be more than 0, not {amount}")
