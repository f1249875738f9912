// OpenCode shows nothing that a plugin prints, so each session is told of a fault once.

export async function attach(ctx, worker) {
  const told = new Set()
  // From this hook a synthetic message joins the first request instead of causing another.
  await ctx.session.hook("prompt", async ({ sessionID }) => {
    const news = [...worker.faults].filter((fault) => !told.has(sessionID + fault))
    if (!news.length) return
    for (const fault of news) told.add(sessionID + fault)
    const description = `${news.join("\n")}\nRun \`plainhook doctor\`.`
    const text = `Tell the user this, once: ${description}`
    try {
      await ctx.session.synthetic({ sessionID, text, description, resume: false })
    } catch (error) {
      worker.log("ERROR", `the user could not be told of a fault: ${error?.message}`)
    }
  })
}
