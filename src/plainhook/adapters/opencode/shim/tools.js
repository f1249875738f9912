// Offers the worker's tools to the model, and puts their questions to OpenCode's rules.

export async function attach(ctx, worker) {
  worker.methods.permits = async (question) => {
    try {
      await ctx.permission.assert(question)
      return true
    } catch {
      return false
    }
  }

  const execute = (name) => async (input, { sessionID, agent, messageID, id, signal }) => {
    const call = { name, input, sessionID, agent, messageID, id }
    const result = await worker.run("tool", call, { signal }).catch((error) => ({
      failure: `plainhook's worker failed during ${name}, which may be half done: ${error.message}`,
    }))
    if ("failure" in result) throw new Error(result.failure)
    return result
  }

  await ctx.tool.transform((tools) => {
    for (const { name, description, input, permission } of worker.hello.tools ?? []) {
      // Without `codemode: false` a tool can be called only from inside `execute`.
      const options = { codemode: false, ...(permission && { permission }) }
      tools.add({ name, description, input, options, execute: execute(name) })
    }
  })
}
