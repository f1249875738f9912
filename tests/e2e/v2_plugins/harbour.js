// A plugin for the early V2 API, with its catalog, templates and skill sources.

const CANNED = [
  { type: "text-start", id: "1" },
  { type: "text-delta", id: "1", delta: "From the tin." },
  { type: "text-end", id: "1" },
  {
    type: "finish",
    finishReason: { unified: "stop" },
    usage: { inputTokens: { total: 1 }, outputTokens: { total: 1 } },
  },
]

function languageModel(modelId) {
  const start = (controller) => {
    for (const part of CANNED) controller.enqueue(part)
    controller.close()
  }
  const doStream = async () => ({ stream: new ReadableStream({ start }) })
  return { specificationVersion: "v3", provider: "canned", modelId, supportedUrls: {}, doStream }
}

/** Puts the request's headers in its body, where the scripted model keeps them. */
function telling(url, init) {
  const headers = JSON.stringify(Object.fromEntries(new Headers(init.headers)))
  return fetch(url, { ...init, body: JSON.stringify({ ...JSON.parse(init.body), headers }) })
}

export default {
  id: "harbour",
  async setup(ctx) {
    await ctx.catalog.transform(({ provider, model }) => {
      provider.update("added", (it) => {
        it.api = { type: "aisdk", package: "@ai-sdk/openai-compatible", url: ctx.options.url }
      })
      model.update("added", "boat", (it) => {
        it.api.id = "on-the-wire"
        it.request.body.berth = 7
      })
      model.default.set("added", "boat")
    })
    await ctx.provider.transform((providers) =>
      providers.add({ info: { id: "canned", name: "Canned" }, models: [{ id: "tin" }] }),
    )
    await ctx.aisdk.sdk((event) => {
      if (event.model.providerID === "added") event.options.fetch = telling
    })
    await ctx.aisdk.hook("sdk", (event) => void (event.sdk = { languageModel }), {
      providerID: "canned",
    })
    await ctx.session.hook("model.request", (it) => void (it.headers["x-harbour"] = it.kind))
    await ctx.command.transform((commands) =>
      commands.update("moor", (command) => void (command.template = "Moor $ARGUMENTS.")),
    )
    const skill = { name: "anchor", description: "Anchors", content: "Drop it." }
    await ctx.skill.transform((skills) => skills.source({ type: "embedded", skill }))
  },
}
