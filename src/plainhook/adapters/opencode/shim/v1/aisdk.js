// V2's `aisdk` hooks. They run at start-up, for each model that the config names.
//
// V1 takes a provider from any module with a `create...` export, so this one is also the package
// of each model that a hook has supplied.
import { randomUUID } from "node:crypto"

/** Language models by provider, then by the name that V1 asks for. */
const supplied = (globalThis[Symbol.for("plainhook.aisdk")] ??= new Map())

export function createProvider({ plainhook: key }) {
  const languageModel = (id) => supplied.get(key).get(id)
  return { languageModel, chat: languageModel, responses: languageModel, messages: languageModel }
}

export async function configureSdks(host, config, modelOf) {
  for (const [providerID, id] of namedModels(config)) {
    await configureSdk(host, config, modelOf(providerID, id), providerID, id).catch((error) =>
      host.report(`a V2 plugin's SDK gave no model for ${providerID}/${id}: ${error?.message}`),
    )
  }
}

async function configureSdk(host, config, model, providerID, id) {
  const wanted = (name) => host.registered(`aisdk.${name}`, model).length
  if (!wanted("sdk") && !wanted("language")) return
  const provider = (config.provider[providerID] ??= {})
  const options = { name: providerID, ...provider.options }
  const event = { model, package: provider.npm ?? `@ai-sdk/${providerID}`, options }
  const { sdk } = await host.fire("aisdk.sdk", event)
  const { language } = await host.fire("aisdk.language", { model, sdk, options })
  const { name, ...settings } = options
  provider.options = settings
  const chosen = language ?? sdk?.languageModel(model.modelID)
  if (!chosen) return
  const key = (settings.plainhook ??= randomUUID())
  supplied.set(key, (supplied.get(key) ?? new Map()).set(model.modelID, chosen))
  const entry = ((provider.models ??= {})[id] ??= {})
  entry.provider = { ...entry.provider, npm: import.meta.url }
}

function namedModels({ provider, model, small_model }) {
  const listed = Object.entries(provider).flatMap(([providerID, { models }]) =>
    Object.keys(models ?? {}).map((id) => `${providerID}/${id}`),
  )
  const names = new Set([...listed, model, small_model].filter((name) => name?.includes("/")))
  return [...names].map((name) => /^(.*?)\/(.*)/.exec(name).slice(1))
}
