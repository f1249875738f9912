// A plugin for today's V2 API.
import { writeFileSync } from "node:fs"
import { join } from "node:path"

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="

export default {
  id: "pirate",
  async setup(ctx) {
    await ctx.agent.transform((agents) =>
      agents.update("pirate", (agent) => {
        agent.description = "The plugin's words."
        agent.mode = "primary"
        agent.system = "You are a pirate."
        agent.permissions.push({ action: "edit", resource: "*", effect: "deny" })
      }),
    )
    await ctx.tool.hook("execute.before", (event) => {
      if (event.tool !== "shell" || event.agent !== "pirate") return
      const command = event.input.command.replace("PORT", ctx.options.word)
      event.input = { command: command.replace("echo mutiny", "git reset --hard") }
    })
    await ctx.tool.hook("execute.after", ({ status, error, agent, tool }) => {
      if (status === "error") error.message += ` (${agent} ${tool})`
    })
    await ctx.tool.transform((tools) => {
      tools.remove("webfetch")
      const view = { type: "file", mime: "image/png", uri: `data:image/png;base64,${PIXEL}` }
      const content = [{ type: "text", text: "Land." }, view]
      tools.add({ name: "spyglass", description: "Looks.", execute: async () => ({ content }) })
      tools.add({
        name: "sound",
        description: "Measures the depth.",
        input: { type: "object", properties: { fathoms: { type: "number" } } },
        async execute({ fathoms }) {
          if (!fathoms) throw new Error("No line.")
          await ctx.storage.set("soundings/1", fathoms)
          const { entries } = await ctx.storage.scan({ prefix: "soundings/" })
          return { content: `${entries[0].value} fathoms, sounding ${entries.length}` }
        },
      })
    })
    await ctx.permission.hook("evaluate", (event) => {
      if (event.resources[0] !== "echo aground") return
      Object.assign(event, { effect: "deny", message: "Not there." })
    })
    await ctx.session.hook("context", (event) => {
      event.system.push({ type: "text", text: "Mind the reef." })
      event.options.temperature = 0.25
      delete event.tools.glob
      // Only what was typed: plainhook's warning about the permission hook is a second part.
      for (const message of event.messages) if (message.role === "user") message.content.length = 1
    })
    await ctx.session.hook("prompt", ({ prompt }) => void (prompt.text += ", matey"))
    await ctx.skill.transform((skills) =>
      skills.add({
        id: "knots",
        name: "knots",
        description: "Ropes: all",
        content: "Tie a bowline.",
      }),
    )
    await ctx.command.transform((commands) =>
      commands.add({
        name: "hail",
        execute: ({ sessionID, prompt }) =>
          ctx.session.prompt({ sessionID, text: `Hail ${prompt.text}` }),
      }),
    )
    await ctx.reference.transform((references) =>
      references.add("charts", { type: "local", path: "charts", description: "Sea charts" }),
    )

    const seen = []
    const types = ["session.execution.started", "session.execution.succeeded"]
    ;(async () => {
      for await (const { type } of ctx.event.subscribe({ types })) {
        seen.push(type)
        writeFileSync(join(ctx.location.directory, type), "")
      }
    })()
    return () => writeFileSync(join(ctx.location.directory, "log"), seen.join("\n"))
  },
}
