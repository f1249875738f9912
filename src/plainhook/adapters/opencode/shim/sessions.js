// Forwards this directory's bus events, and posts the worker's messages into sessions.
import { randomBytes } from "node:crypto"

const STARTED = "session.execution.started"
const ENDED = [
  "session.execution.succeeded",
  "session.execution.failed",
  "session.execution.interrupted",
  "session.deleted",
]
const KEEP_LOADED_MS = 300_000
const DRAIN_MS = 3_000
const PLACEHOLDER = "ses_plainhook"

export async function attach(ctx, worker) {
  const busy = new Set() // Kept here too, for a worker that starts in the middle of a turn.
  const ask = async (method, params, options) => {
    try {
      if (worker.hello.hooks) return await worker.ask(method, params, options)
    } catch (error) {
      worker.log("WARNING", `the worker missed "${params.type ?? method}": ${error?.message}`)
    }
  }

  worker.methods.post = async (message) => void (await ctx.session.synthetic(message))
  worker.methods.createSession = async ({ title, like }) => {
    const { agent, model, permissions } = like ? await ctx.session.get({ sessionID: like }) : {}
    const settings = Object.entries({ title, agent, model, permissions })
    return (await ctx.session.create(Object.fromEntries(settings.filter(([, set]) => set)))).id
  }

  // The turn that has OpenCode load this plugin has started before we listen.
  await ctx.session.hook("context", async ({ sessionID }) => {
    if (busy.has(sessionID)) return
    busy.add(sessionID)
    await ask("busy", { sessions: [sessionID] })
  })
  // This follows the plugins' own idle hooks, and what is posted by now continues the execution.
  await ctx.session.hook("experimental.idle", async ({ sessionID }) => {
    await ask("finishing", { sessionID })
  })

  const bus = new Bus(ctx, worker, async (event) => {
    if (event.type === STARTED) busy.add(event.data.sessionID)
    if (ENDED.includes(event.type)) busy.delete(event.data.sessionID)
    await ask("event", event, { timeout: worker.hello.hooks?.event ?? worker.hello.timeout })
  })
  const greet = async () => {
    bus.listen(Boolean(worker.hello.hooks?.event))
    if (!worker.hello.hooks) return
    // Not `ask`: the next worker gets a greeting of its own.
    await worker.run("attached", { sessions: [...busy] }).catch(() => {})
  }
  worker.on("hello", greet)
  await greet()

  // Only a change to its sessions counts as activity in a directory.
  const keepLoaded = async () => {
    if (!(await ask("staysLoaded", {}))) return
    const id = PLACEHOLDER + randomBytes(8).toString("hex")
    await ctx.session.create({ id, title: "plainhook" })
    await ctx.session.remove({ sessionID: id })
  }
  const failed = (error) => worker.log("WARNING", `could not stay loaded: ${error?.message}`)
  const timer = setInterval(() => keepLoaded().catch(failed), KEEP_LOADED_MS)

  return async () => {
    clearInterval(timer)
    worker.off("hello", greet)
    await bus.close()
  }
}

/** Hands on this directory's events, one at a time. OpenCode sends those of every directory. */
class Bus {
  #ctx
  #worker
  #receive
  #ours = new Map()
  #queue = Promise.resolve()
  #subscription
  #reading
  #everything

  constructor(ctx, worker, receive) {
    this.#ctx = ctx
    this.#worker = worker
    this.#receive = receive
  }

  /** Without `everything`, only the events that tell busy from idle. */
  listen(everything) {
    if (everything === this.#everything) return
    this.#everything = everything
    this.#subscription?.abort()
    const { signal } = (this.#subscription = new AbortController())
    const types = everything ? undefined : [STARTED, ...ENDED]
    this.#reading = this.#read({ signal, types }).catch((error) => {
      if (!signal.aborted) this.#worker.log("ERROR", `the event bus failed: ${error?.message}`)
    })
  }

  /** The last events of a run are still on their way when OpenCode cleans up. */
  async close() {
    this.#subscription.abort()
    let timer
    const drained = this.#reading.then(() => this.#queue)
    await Promise.race([drained, new Promise((done) => (timer = setTimeout(done, DRAIN_MS)))])
    clearTimeout(timer)
  }

  async #read(options) {
    for await (const event of this.#ctx.event.subscribe(options)) {
      if (event.type.endsWith(".delta")) continue
      const ours = this.#isOurs(event) // Asked at once, while the session is still there.
      this.#queue = this.#queue.then(async () => (await ours) && this.#receive(event))
    }
  }

  #isOurs({ type, location, data }) {
    const here = (place) => place?.directory === this.#ctx.location.directory
    const sessionID = data?.sessionID
    if (!sessionID) return here(location)
    if (sessionID.startsWith(PLACEHOLDER)) return false
    if (location) this.#ours.set(sessionID, here(location))
    else if (type === STARTED || !this.#ours.has(sessionID)) {
      // A session can be moved between its turns.
      const found = this.#ctx.session.get({ sessionID }).then((session) => here(session.location))
      this.#ours.set(sessionID, found.catch(() => false))
    }
    const ours = this.#ours.get(sessionID)
    if (type === "session.deleted") this.#ours.delete(sessionID)
    return ours
  }
}
