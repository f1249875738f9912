// V2's `ctx.session`, on V1's HTTP API.
import { modelInV2, rulesInV1, rulesInV2 } from "./vocabulary.js"

export function sessionApi(host, plugin) {
  const at = (sessionID, rest = "") => `/session/${encodeURIComponent(sessionID)}${rest}`
  const gone = (error) => (error.status === 404 ? undefined : Promise.reject(error))
  return {
    get: async ({ sessionID }) => inV2(await host.api("get", at(sessionID))),
    list: async () => ({ data: (await host.api("get", "/session")).map(inV2) }),
    async create({ id, title, agent, model, permissions } = {}) {
      // The shim does this to keep a directory loaded, which V1 does anyway.
      if (id && plugin.ours) return { id }
      if (id) host.lacks(plugin, "an id of its own for a session")
      const body = { title, agent, model, permission: rulesInV1(permissions) }
      return inV2(await host.api("post", "/session", body))
    },
    update: async ({ sessionID, title }) =>
      void (await host.api("patch", at(sessionID), { title })),
    remove: async ({ sessionID }) => void (await host.api("delete", at(sessionID)).catch(gone)),
    interrupt: async ({ sessionID }) => void (await host.api("post", at(sessionID, "/abort"))),
    wait: ({ sessionID }) => host.turns.wait(sessionID),
    prompt: async (message) => host.commands.take(message) || host.posts.post(message, false),
    synthetic: (message) => host.posts.post(message, true),
  }
}

function inV2({ id, parentID, title, agent, model, permission, directory, cost, tokens, time }) {
  const settings = { agent, model: model && modelInV2(model), permissions: rulesInV2(permission) }
  return { id, parentID, title, ...settings, location: { directory }, cost, tokens, time }
}
