// One directory's V2 host: what plugins have registered, and the V1 hooks that serve it.
import { join } from "node:path"
import { Rpc } from "../tui/bus.js"
import { configureAgents, listAgents } from "./agents.js"
import { Calls } from "./calls.js"
import { Commands } from "./commands.js"
import { createContext } from "./context.js"
import { inTime } from "./deadline.js"
import { configureModels } from "./models.js"
import { Posts } from "./posts.js"
import { Requests } from "./requests.js"
import { configureSkills } from "./skills.js"
import { Tools } from "./tools.js"
import { Turns } from "./turns.js"

export class Host {
  /** Tells the user of something that does not work. */
  report = () => {}
  configured = false
  #registered = []
  #client
  #started = Promise.withResolvers()
  #closed = false
  #agents

  constructor({ client, directory, worktree, project }, state) {
    this.#client = client
    this.directory = directory
    this.worktree = worktree
    this.project = project
    this.state = join(state, "opencode-v1")
    this.turns = new Turns(this)
    this.posts = new Posts(this)
    this.tools = new Tools(this)
    this.calls = new Calls(this)
    this.requests = new Requests(this)
    this.commands = new Commands(this)
    this.rpc = new Rpc((event) => this.api("post", "/tui/publish", event))
    const parts = [this.posts, this.tools, this.calls, this.requests, this.commands]
    this.hooks = Object.assign({}, ...parts.map((part) => part.hooks))
    this.hooks.event = ({ event }) => {
      for (const part of [this.turns, this.calls, this.tools, this.rpc]) part.observe(event)
    }
  }

  context(plugin, options) {
    return createContext(this, plugin, options)
  }

  /** Runs every transform, once: V1 cannot change its config later. */
  async configure(config) {
    const steps = {
      tools: () => this.tools.configure(),
      commands: () => this.commands.configure(config),
      references: () => this.requests.configure(),
      agents: () => configureAgents(this, config),
      skills: () => configureSkills(this, config),
      models: () => configureModels(this, config),
    }
    for (const [name, step] of Object.entries(steps)) {
      try {
        await step()
      } catch (error) {
        this.report(`plainhook could not add ${name} to OpenCode V1: ${error?.message}`)
      }
    }
    this.configured = true
    this.#started.resolve()
  }

  close() {
    this.#closed = true
    this.turns.close()
  }

  register(plugin, name, callback, { providerID } = {}) {
    const entry = { plugin, name, callback, providerID }
    if (!plugin.off) this.#registered.push(entry)
    return { dispose: async () => this.#drop((each) => each === entry) }
  }

  /** For good: a `setup` that was too slow may still be running. */
  unregister(plugin) {
    plugin.off = true
    this.#drop((each) => each.plugin === plugin)
  }

  /** The callbacks under a name such as `session.context`, in order, for a request to `model`. */
  registered(name, model) {
    const fits = ({ providerID }) => !providerID || providerID === model?.providerID
    return this.#registered.filter((each) => each.name === name && fits(each))
  }

  /** Runs a hook. A plugin that throws is reported, and the others go on. */
  async fire(name, event) {
    for (const { plugin, callback } of this.registered(name, event.model)) {
      try {
        await callback(event)
      } catch (error) {
        this.failed(plugin, `its ${name} hook`, error)
      }
    }
    return event
  }

  /** Runs a domain's transforms, each on `editor(plugin)`. Early versions of V2 let them wait. */
  async transform(domain, editor) {
    for (const { plugin, callback } of this.registered(`${domain}.transform`)) {
      try {
        await inTime(callback(editor(plugin)))
      } catch (error) {
        this.failed(plugin, `its ${domain} transform`, error)
      }
    }
  }

  failed(plugin, part, error) {
    this.report(`the V2 plugin "${plugin.id}" failed in ${part}: ${error?.message ?? error}`)
  }

  /** The shim's own gaps are in the manual, and need no warning. */
  lacks(plugin, what) {
    if (!plugin.ours) this.report(`the V2 plugin "${plugin.id}" uses ${what}, which V1 cannot do`)
  }

  /** One request to V1's HTTP API, which answers nothing until its plugins have started. */
  async api(method, url, body) {
    await this.#started.promise
    if (this.#closed) throw new Error("OpenCode has closed this directory")
    // The client's named methods cover only the older half of the API.
    const { data, error, response } = await this.#client._client[method]({ url, body })
    if (response.ok) return data
    const reason = error?.data?.message ?? error?.message ?? `${url} gave ${response.status}`
    throw Object.assign(new Error(reason), { status: response.status })
  }

  /** The agents in force, with the user's own settings. */
  agents() {
    this.#agents ??= listAgents(this).catch((error) => {
      this.#agents = undefined
      throw error
    })
    return this.#agents
  }

  toast(message, warning) {
    const body = { title: "plainhook", message, variant: warning ? "warning" : "info" }
    this.api("post", "/tui/show-toast", body).catch(() => {}) // It is in the log as well.
  }

  #drop(unwanted) {
    this.#registered = this.#registered.filter((each) => !unwanted(each))
  }
}
