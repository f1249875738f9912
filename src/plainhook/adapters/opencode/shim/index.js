// plainhook inside OpenCode. The shim only carries messages: tables and policy are in Python.
import { setup } from "./setup.js"

export default {
  id: "plainhook",
  setup: (ctx) => setup(ctx),
  // OpenCode V1's entry, which V2 never loads.
  server: async (input, options) => (await import("./v1/index.js")).server(input, options),
}
