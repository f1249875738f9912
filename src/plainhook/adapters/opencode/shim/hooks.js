// Passes OpenCode's hooks to the worker. Only a refusal is ever thrown: a throw ends the turn.
import { applyChanges, EventEncoder } from "./event_patch.js"
import { Queue } from "./queue.js"
import { watchSockets } from "./socket.js"
import { Transcripts } from "./transcripts.js"

const SESSION_HOOKS = ["context", "compaction", "generate", "title", "experimental.idle", "retry"]

export async function attach(ctx, worker) {
  const refusalWhenDown = await protection(ctx, worker)
  const writes = new Queue(ctx.location.directory)
  const isContinued = await watchSockets(ctx)
  const transcripts = new Transcripts()
  worker.on("hello", () => transcripts.forget())

  /** The worker's answer: `{changes}`, or `{refused}` with the reason. */
  async function ask(name, event, more) {
    const encoder = new EventEncoder()
    const options = { timeout: worker.hello.hooks[name], replacer: encoder.replacer }
    return encoder.decode(await worker.ask("hook", { name, event, more }, options))
  }

  async function askAboutRequest(event) {
    const more = { continued: await isContinued(event) }
    if (!worker.hello.incremental) return ask("context", event, more)
    const changesTo = async (shorter) => (await ask("context", shorter, more)).changes
    return { changes: await transcripts.changesTo(event, more.continued, changesTo) }
  }

  /** Gives the reason for refusing a tool call, if there is one. */
  async function fire(name, event) {
    try {
      await worker.ready()
      if (!worker.hello.hooks) return refusalWhenDown(name, event, worker.hello.faults.join(" "))
      if (!worker.hello.hooks[name]) return
      const answer = await (name === "context" ? askAboutRequest(event) : ask(name, event, {}))
      if ("refused" in answer) return answer.refused || "This call was refused."
      applyChanges(event, answer.changes)
    } catch (error) {
      if (!worker.faults.has(error.message)) {
        worker.fault(`plainhook skipped its ${name} hook: ${error.message}`)
      }
      return refusalWhenDown(name, event, error.message)
    }
  }

  const pass = (name) => async (event) => {
    if (name === "execute.before") await writes.join(event)
    // Some calls get no after hook, but all are over by the session's next request.
    if (name === "execute.after" || name === "context") writes.leave(event)
    const refusal = await fire(name, event)
    if (!refusal) return
    writes.leave(event)
    throw new Error(refusal)
  }
  for (const name of SESSION_HOOKS) await ctx.session.hook(name, pass(name))
  for (const name of ["execute.before", "execute.after"]) await ctx.tool.hook(name, pass(name))
  await ctx.permission.hook("evaluate", pass("permission.evaluate"))
}

/**
 * Gives a function that words the refusal of a tool that must not run while the worker is down.
 * Those tools are remembered, in case no worker starts next time.
 */
async function protection(ctx, worker) {
  const key = `protected:${ctx.location.directory}`
  const tools = new Map()
  const save = async () => ctx.storage.set(key, Object.fromEntries(tools))
  const add = (more, always = false) => {
    const known = tools.size
    for (const [tool, plugin] of Object.entries(more ?? {})) tools.set(tool, plugin)
    if (always || tools.size > known) save().catch(() => {})
  }
  // A worker without hooks has not read all the options, so it cannot say what is safe to forget.
  if (!worker.hello.hooks) add(await ctx.storage.get(key).catch(() => {}))
  add(worker.hello.protected, true)
  worker.on("hello", () => add(worker.hello.protected))
  return (name, { tool }, cause) =>
    name === "execute.before" &&
    tools.has(tool) &&
    `This ${tool} call was not run, because plainhook's ${tools.get(tool)} check is down ` +
      `(${cause}). Tell the user to run \`plainhook doctor\`.`
}
