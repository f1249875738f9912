// V2's provider, model and catalog transforms, on V1's `provider` config.
import { configureSdks } from "./aisdk.js"
import { Drafts } from "./drafts.js"

const npmName = (name) =>
  name.replace(/^aisdk:/, "").replace(/^@opencode\/ai\/providers\/([^/]+).*/, "@ai-sdk/$1")
const price = ([{ input, output, cache } = {}]) => ({
  input,
  output,
  cache_read: cache?.read,
  cache_write: cache?.write,
})
// `api` and `request` are the catalog's, in early versions of V2.
const PROVIDER = {
  id: "",
  name: "name",
  activation: "",
  package: ["npm", npmName],
  settings: "options",
  headers: "options.headers",
  "api.type": "",
  "api.package": "npm",
  "api.url": "api",
  "api.settings": "options",
  "request.headers": "options.headers",
}
const MODEL = {
  ...Object.fromEntries(["name", "family", "limit", "headers"].map((key) => [key, key])),
  ...Object.fromEntries(
    ["id", "providerID", "time", "enabled", "api.type"].map((key) => [key, ""]),
  ),
  modelID: "id",
  status: "status",
  body: "options",
  settings: "options",
  cost: ["cost", price],
  "capabilities.tools": "tool_call",
  "capabilities.input": "modalities.input",
  "capabilities.output": "modalities.output",
  "api.id": "id",
  "request.headers": "headers",
  "request.body": "options",
}
const overlays = () => ({ settings: {}, headers: {}, body: {}, request: { headers: {}, body: {} } })

export async function configureModels(host, config) {
  const catalog = new Catalog(host, config)
  await host.transform("provider", (plugin) => catalog.providerEditor(plugin))
  await host.transform("model", (plugin) => catalog.modelEditor(plugin))
  await host.transform("catalog", (plugin) => ({
    provider: catalog.providerEditor(plugin),
    model: catalog.modelEditor(plugin),
  }))
  await configureSdks(host, config, (providerID, id) => catalog.model(providerID, id))
}

/** It lists only what the config names: V1 reads its own catalog after the plugins have run. */
class Catalog {
  #host
  #config
  #chosen
  #providers
  #models = new Map()

  constructor(host, config) {
    this.#host = host
    this.#config = config
    this.#chosen = config.model
    const blank = (id) => ({ id, name: id, api: { settings: {} }, ...overlays() })
    const table = (config.provider ??= {})
    this.#providers = new Drafts(host, { kind: "provider", table, fields: PROVIDER, blank })
  }

  model(providerID, id) {
    const known = this.#config.provider[providerID] && this.#modelsOf(providerID).get(id)
    return known ?? blankModel(providerID, id)
  }

  providerEditor(plugin) {
    const models = this.modelEditor(plugin)
    const record = (provider) =>
      provider && { provider, models: new Map(models.list(provider.id).map((m) => [m.id, m])) }
    const update = (id, change) => this.#providers.update(plugin, id, change)
    const set = (providerID, list) => {
      for (const model of list) models.update(providerID, model.id, (m) => Object.assign(m, model))
    }
    return {
      list: () => this.#providers.list().map(record),
      get: (id) => record(this.#providers.get(id)),
      update,
      add({ info, models }) {
        update(info.id, (provider) => Object.assign(provider, info))
        set(info.id, models)
      },
      remove: (id) => void (this.#config.disabled_providers ??= []).push(id),
      models: { set, update: models.update, remove: models.remove },
    }
  }

  modelEditor(plugin) {
    const config = this.#config
    const remove = (providerID, id) =>
      void ((config.provider[providerID] ??= {}).blacklist ??= []).push(id)
    const list = (providerID) =>
      Object.keys(config.provider)
        .filter((id) => !providerID || id === providerID)
        .flatMap((id) => this.#modelsOf(id).list())
    return {
      list,
      get: (providerID, id) => list(providerID).find((model) => model.id === id),
      remove,
      update: (providerID, id, change) => {
        this.#modelsOf(providerID).update(plugin, id, change)
        if (!this.model(providerID, id).enabled) remove(providerID, id)
      },
      default: {
        get() {
          const [, providerID, modelID] = /^(.*?)\/(.*)/.exec(config.model ?? "") ?? []
          return providerID && { providerID, modelID }
        },
        set: (providerID, id) => void (config.model = this.#chosen ?? `${providerID}/${id}`),
      },
    }
  }

  #modelsOf(providerID) {
    if (!this.#models.has(providerID)) {
      const table = ((this.#config.provider[providerID] ??= {}).models ??= {})
      const blank = (id) => blankModel(providerID, id)
      const drafts = new Drafts(this.#host, { kind: "model", table, fields: MODEL, blank })
      this.#models.set(providerID, drafts)
    }
    return this.#models.get(providerID)
  }
}

function blankModel(providerID, id) {
  const unknown = { capabilities: {}, variants: [], cost: [], limit: {}, time: {}, ...overlays() }
  return { id, modelID: id, providerID, name: id, api: { id }, enabled: true, ...unknown }
}
