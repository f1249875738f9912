// A plugin written with Effect.
import { writeFileSync } from "node:fs"
import { Effect, Schema } from "effect"

export default {
  id: "parrot",
  effect: (ctx) =>
    Effect.gen(function* () {
      yield* ctx.tool.hook("execute.before", ({ input }) =>
        Effect.sync(() => void (input.word &&= `${input.word} ${ctx.options.squawk}`)),
      )
      yield* ctx.tool.transform((tools) =>
        tools.add({
          name: "repeat",
          description: "Repeats a word.",
          input: Schema.Struct({ word: Schema.String }),
          execute: ({ word }) => Effect.succeed({ content: word }),
        }),
      )
      const flown = () => writeFileSync(`${ctx.location.directory}/flown`, "")
      yield* Effect.addFinalizer(() => Effect.sync(flown))
    }),
}
