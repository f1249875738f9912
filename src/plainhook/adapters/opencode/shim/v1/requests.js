// V2's hooks on a model request and its reply. V1 builds a request over four hooks of its own.
import { resolve } from "node:path"
import { text } from "./results.js"
import { Transcript } from "./transcript.js"
import { modelInV2, nameInV1 } from "./vocabulary.js"

/** V1 writes its system prompt after the messages are final, so hooks see this in its place. */
const SYSTEM = "{{OpenCode's system prompt}}"
const SETTINGS = {
  temperature: "temperature",
  topP: "topP",
  topK: "topK",
  maxTokens: "maxOutputTokens",
}

export class Requests {
  #host
  #compacting = new Set()
  /** The events of the requests that are being built, by session. */
  #building = new Map()
  #references = new Map()

  constructor(host) {
    this.#host = host
  }

  hooks = {
    "experimental.session.compacting": ({ sessionID }) => void this.#compacting.add(sessionID),
    "experimental.chat.messages.transform": (_, { messages }) => this.#messages(messages),
    "experimental.chat.system.transform": ({ sessionID }, out) =>
      this.#system(sessionID, out.system),
    "chat.params": (request, params) => this.#params(request, params),
    "chat.headers": (request, { headers }) => this.#headers(request, headers),
    "experimental.text.complete": ({ sessionID }, part) => this.#reply(sessionID, part),
  }

  async configure() {
    const references = this.#references
    await this.#host.transform("reference", (plugin) => ({
      list: () => [...references],
      get: (name) => references.get(name),
      remove: (name) => void references.delete(name),
      add: (name, source) => {
        if (source.type === "local") references.set(name, source)
        else this.#host.lacks(plugin, `the ${source.type} reference "${name}"`)
      },
    }))
  }

  async #messages(history) {
    const user = history.findLast(({ info }) => info.role === "user")?.info
    if (!user) return
    const { sessionID } = user
    const { calls, posts, tools } = this.#host
    const compaction = this.#compacting.delete(sessionID)
    if (!compaction) posts.seen(sessionID, history)
    for (const part of history.flatMap(({ parts }) => parts)) {
      if (part.state?.status === "error") part.state.error = await calls.errorOf(part)
    }
    const transcript = new Transcript(history, calls)
    const event = await this.#host.fire(compaction ? "session.compaction" : "session.context", {
      sessionID,
      agent: user.agent,
      model: modelInV2(user.model),
      system: [text(SYSTEM), ...(compaction ? [] : this.#referenceList())],
      messages: transcript.inV2(),
      options: {},
      tools: await tools.offered(sessionID, user.agent),
    })
    try {
      const messages = transcript.inV1(event.messages)
      history.length = 0 // V1 ignores a new array.
      for (const message of messages) history.push(message)
      // V1 leaves out the tools that the latest user message switches off.
      for (const name of Object.keys(tools.described).filter((name) => !event.tools[name])) {
        user.tools = { ...user.tools, [tools.has(name) ? name : nameInV1(name)]: false }
      }
      const system = event.system.map((part) => part.text)
      this.#building.set(sessionID, { system, options: event.options })
    } catch (error) {
      this.#host.report(`a V2 plugin made a request that V1 cannot send: ${error.message}`)
    }
    const known = ([name, tool]) => tools.described[name]?.description === tool?.description
    if (event.result || !Object.entries(event.tools ?? {}).every(known)) {
      this.#host.report("a V2 plugin sets a request's result or tool text, which V1 cannot do")
    }
  }

  async #system(sessionID, system) {
    const wanted = this.#building.get(sessionID)?.system
    if (!wanted || (wanted.length === 1 && wanted[0] === SYSTEM)) return
    // The request for a title overlaps the first one, and only its prompt tells them apart.
    const title = (await this.#host.agents().catch(() => [])).find(({ id }) => id === "title")
    if (title?.system && system[0]?.startsWith(title.system)) return
    const own = system.splice(0).join("\n")
    system.push(...wanted.map((part) => part.replace(SYSTEM, () => own)))
  }

  #params({ sessionID, agent, model }, params) {
    if (agent === "title") return
    this.#compacting.delete(sessionID)
    this.#host.turns.requested(sessionID, agent, modelInV2(model))
    for (const [key, value] of Object.entries(this.#building.get(sessionID)?.options ?? {})) {
      if (key in SETTINGS) params[SETTINGS[key]] = value
      else params.options[key] = value
    }
  }

  /** A retry builds the request again, so what the hooks asked for is kept until the turn ends. */
  forget(sessionID) {
    this.#building.delete(sessionID)
  }

  async #headers({ sessionID, agent, model }, headers) {
    const kind = agent === "title" || agent === "compaction" ? agent : "primary"
    const request = { sessionID, agent, model: modelInV2(model), kind, headers: { ...headers } }
    const event = await this.#host.fire("session.model.request", request)
    Object.assign(headers, event.headers)
    if (event.baseURL) this.#host.report("a V2 plugin sets a request's baseURL, which V1 cannot do")
  }

  /** A finished text goes through `http.response` as an OpenAI chat stream of one chunk. */
  async #reply(sessionID, part) {
    if (!this.#host.registered("session.http.response").length) return
    const chunk = { choices: [{ index: 0, delta: { content: part.text }, finish_reason: "stop" }] }
    const headers = { "content-type": "text/event-stream" }
    const response = new Response(`data: ${JSON.stringify(chunk)}\n\n`, { headers })
    const { agent } = this.#host.turns.stepOf(sessionID)
    const kind = agent === "compaction" ? agent : "primary"
    const event = await this.#host.fire("session.http.response", {
      sessionID,
      agent,
      kind,
      response,
    })
    const lines = (await event.response.text()).split("\n").filter((l) => l.startsWith("data:"))
    part.text = lines.map((line) => JSON.parse(line.slice(5)).choices[0].delta.content).join("")
  }

  #referenceList() {
    const lines = [...this.#references]
      .filter(([, { description }]) => description)
      .map(
        ([name, it]) => `- ${name}, ${resolve(this.#host.directory, it.path)}: ${it.description}`,
      )
    return lines.length ? [text(["Other directories that you may read:", ...lines].join("\n"))] : []
  }
}
