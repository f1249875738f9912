// V2's agent transforms, on V1's `agent` config.
import { Drafts, modelName } from "./drafts.js"
import { modelInV2, nameInV1, rulesInV2 } from "./vocabulary.js"

const BUILT_IN = { build: "primary", plan: "primary", general: "subagent", explore: "subagent" }
const HIDDEN = ["compaction", "summary", "title"]
const FIELDS = {
  name: "",
  system: "prompt",
  description: "description",
  mode: "mode",
  hidden: "hidden",
  color: "color",
  steps: "steps",
  model: ["model", modelName],
  permissions: ["permission", permissionTable],
  "request.body.temperature": "temperature",
  "request.body.top_p": "top_p",
  "request.body": "options",
  "request.settings": "options",
}

export async function configureAgents(host, config) {
  const table = (config.agent ??= {})
  const blank = (id) => ({
    id,
    name: id,
    mode: BUILT_IN[id] ?? (id in table ? "all" : "primary"), // The two versions' defaults.
    hidden: HIDDEN.includes(id),
    permissions: [],
    request: { settings: {}, headers: {}, body: {} },
  })
  const drafts = new Drafts(host, { kind: "agent", table, fields: FIELDS, blank })
  const builtIn = (id) => Object.hasOwn(BUILT_IN, id) || HIDDEN.includes(id)
  const get = (id) => drafts.get(id) ?? (builtIn(id) ? blank(id) : undefined)
  const chosen = config.default_agent
  await host.transform("agent", (plugin) => ({
    get,
    list: () => [...new Set([...Object.keys(BUILT_IN), ...Object.keys(table)])].map(get),
    default: (id) => void (config.default_agent = chosen ?? id),
    update(id, change) {
      const added = !get(id)
      drafts.update(plugin, id, change)
      if (added) table[id].mode ??= "primary"
    },
    remove(id) {
      drafts.remove(id)
      if (builtIn(id)) table[id] ??= { disable: true }
    },
  }))
}

export async function listAgents(host) {
  return (await host.api("get", "/agent")).map(({ name, prompt, permission, model, ...agent }) => ({
    id: name,
    name,
    system: prompt,
    description: agent.description,
    mode: agent.mode,
    hidden: Boolean(agent.hidden),
    model: model && modelInV2(model),
    permissions: rulesInV2(permission),
  }))
}

/** V1 groups rules by action. In both versions a later rule wins. */
function permissionTable(rules) {
  const table = {}
  for (const { action, resource, effect } of rules) {
    const name = nameInV1(action)
    const { [resource]: _, ...earlier } = table[name] ?? {}
    delete table[name]
    table[name] = { ...earlier, [resource]: effect }
  }
  return table
}
