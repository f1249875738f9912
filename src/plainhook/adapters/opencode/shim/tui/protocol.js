// What the terminal UI and the server may say to each other, as OpenCode's rpc wants it declared.

const object = { type: "object" }
const method = { input: object, output: object }

export const PROTOCOL = {
  id: "plainhook",
  methods: { describe: method, attached: method, show: method, seen: method },
  events: { changed: { schema: object }, toast: { schema: object } },
}
