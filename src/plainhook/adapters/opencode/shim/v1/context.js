// The `ctx` that a V2 plugin's `setup` receives. Whatever is missing from it says so when used.
import { join } from "node:path"
import { sessionApi } from "./sessions.js"
import { storage } from "./storage.js"

const HOOKS = {
  aisdk: ["sdk", "language"],
  permission: ["evaluate"],
  session: ["prompt", "context", "compaction", "model.request", "experimental.idle"],
  tool: ["execute.before", "execute.after"],
}
// `catalog` is what early versions of V2 had for `provider` and `model`.
const TRANSFORMS = "agent catalog command model provider reference skill tool".split(" ")
const DOMAINS = [
  ...TRANSFORMS,
  ..."aisdk credential event experimental generate integration mcp permission plugin".split(" "),
  ..."rpc session shell storage vcs websearch worktree".split(" "),
]
const REGISTERING = ["hook", "register", "transform"]
const NOTHING = { dispose: async () => {}, events: { emit: async () => {} } }

export function createContext(host, plugin, options) {
  const { directory, project, worktree } = host
  const hook = (domain) => async (name, callback, scope) => {
    // The reply that V1 can show is the finished text alone, which is enough for the shim.
    if (!HOOKS[domain].includes(name) && !(plugin.ours && name === "http.response")) {
      host.lacks(plugin, `the ${domain} hook "${name}"`)
      return NOTHING
    }
    if (name === "evaluate") host.lacks(plugin, "permission hooks on calls that a rule allows")
    return host.register(plugin, `${domain}.${name}`, callback, scope)
  }
  const domains = {
    agent: {
      list: async () => ({ data: await host.agents() }),
      async get({ agentID }) {
        const data = (await host.agents()).find(({ id }) => id === agentID)
        if (!data) throw new Error(`Agent not found: ${agentID}`)
        return { data }
      },
    },
    aisdk: {
      sdk: (callback) => hook("aisdk")("sdk", callback),
      language: (callback) => hook("aisdk")("language", callback),
    },
    event: { subscribe: (filter) => host.turns.subscribe(plugin, filter) },
    permission: { assert: (question) => host.tools.assert(question) },
    // The terminal half of another plugin would not know how to reach it.
    rpc: plugin.ours ? { register: async (...given) => host.rpc.register(...given) } : {},
    session: sessionApi(host, plugin),
    storage: storage(join(host.state, "storage"), plugin.id),
  }
  const context = {
    app: { name: "opencode", version: "1", channel: "latest" },
    location: { directory, project: { id: project.id, directory: worktree, canonical: worktree } },
    options,
  }
  for (const name of DOMAINS) {
    const members = { ...domains[name] }
    if (name in HOOKS) members.hook = hook(name)
    if (TRANSFORMS.includes(name)) Object.assign(members, transforms(host, plugin, name))
    context[name] = withGaps(members, (member) => {
      host.lacks(plugin, `${name}.${member}`)
      if (REGISTERING.includes(member)) return Promise.resolve(NOTHING)
      return Promise.reject(new Error(`OpenCode V1 has no ${name}.${member}`))
    })
  }
  return context
}

function transforms(host, plugin, domain) {
  const warnIfLate = () =>
    host.configured && host.lacks(plugin, `${domain} changes after start-up`)
  return {
    reload: async () => void warnIfLate(),
    async transform(callback) {
      warnIfLate()
      return host.register(plugin, `${domain}.transform`, callback)
    },
  }
}

/** `members`, and for any other name a function, however deeply nested, that calls `missing`. */
function withGaps(members, missing, path = []) {
  return new Proxy(members, {
    get(target, name) {
      if (name in target || typeof name !== "string" || ["then", "toJSON"].includes(name)) {
        return target[name]
      }
      const deeper = [...path, name]
      return withGaps(() => missing(deeper.join(".")), missing, deeper)
    },
  })
}
