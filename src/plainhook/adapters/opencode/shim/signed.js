// A provider wants the text before a signed reasoning block back as it came. By the time that block
// streams, the text has been shown and stored as ASCII, so its original is kept here.
import { createHash } from "node:crypto"

const keyOf = (shown) => `signed:${createHash("sha256").update(shown).digest("hex")}`

/** Puts the originals back in each request. Gives a function that takes `[shown, original]` pairs. */
export async function keepOriginals(ctx) {
  async function putBack({ messages = [] }) {
    for (const { role, content } of messages) {
      if (role !== "assistant" || !Array.isArray(content)) continue
      const covered = content.findLastIndex(({ type }) => type === "reasoning")
      for (const part of content.slice(0, covered + 1).filter(({ type }) => type === "text")) {
        part.text = (await ctx.storage.get(keyOf(part.text)).catch(() => {})) ?? part.text
      }
    }
  }
  for (const name of ["context", "compaction", "generate"]) await ctx.session.hook(name, putBack)
  return (pairs = []) =>
    Promise.allSettled(pairs.map(([shown, original]) => ctx.storage.set(keyOf(shown), original)))
}
