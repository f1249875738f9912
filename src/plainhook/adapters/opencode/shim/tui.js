// plainhook in OpenCode's terminal UI, which is a process of its own. It only draws.
export default {
  id: "plainhook",
  setup: async (ctx) => (await import("./tui/v2.js")).setup(ctx),
  tui: async (api, options) => (await import("./tui/v1.js")).setup(api, options),
}
