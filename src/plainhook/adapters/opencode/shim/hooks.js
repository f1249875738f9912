// Passes OpenCode's hooks to the worker. Only a refusal is ever thrown: a throw ends the turn.
import { Parcel } from "./parcel.js"
import { Queue } from "./queue.js"
import { watchSockets } from "./socket.js"

const SESSION_HOOKS = ["context", "compaction", "generate", "title", "experimental.idle", "retry"]

export async function attach(ctx, worker) {
  const guards = await protection(ctx, worker)
  const writes = new Queue(ctx.location.directory)
  const isContinued = await watchSockets(ctx)

  async function fire(name, event) {
    try {
      await worker.ready()
      const timeout = worker.hello.hooks?.[name]
      if (!worker.hello.hooks) return guards.refusal(name, event, worker.hello.faults.join(" "))
      if (!timeout) return
      const parcel = new Parcel(event)
      const options = { timeout, replacer: parcel.replacer }
      const more = name === "context" ? { continued: await isContinued(event) } : {}
      const answer = await worker.ask("hook", { name, event, more }, options)
      if ("refused" in answer) return answer.refused || "This call was refused."
      guards.add(answer.protected)
      parcel.apply(answer.changes)
    } catch (error) {
      if (!worker.faults.has(error.message)) {
        worker.fault(`plainhook skipped its ${name} hook: ${error.message}`)
      }
      return guards.refusal(name, event, error.message)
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

/** The tools that must not run unchecked. They are remembered, in case no worker starts. */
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
  const refusal = (name, { tool }, cause) =>
    name === "execute.before" &&
    tools.has(tool) &&
    `This ${tool} call was not run, because plainhook's ${tools.get(tool)} check is down ` +
      `(${cause}). Tell the user to run \`plainhook doctor\`.`
  return { add, refusal }
}
