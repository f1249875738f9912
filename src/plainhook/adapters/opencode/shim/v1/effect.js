// Runs an `{id, effect}` plugin on the promise context, with the plugin's own copy of Effect.

const VALUES = ["app", "location", "options"]

/** The plugin's `setup`. Its scope stays open until the cleanup that this returns. */
export function setupOf(plugin, library) {
  const { Effect } = library
  return async (context) => {
    const closing = new AbortController()
    const started = Promise.withResolvers()
    const life = Effect.gen(function* () {
      yield* plugin.effect(inEffect(context, library))
      started.resolve()
      yield* Effect.never
    })
    const ended = Effect.runPromise(Effect.scoped(life), { signal: closing.signal })
    await Promise.race([started.promise, ended])
    return async () => {
      closing.abort()
      await ended.catch(() => {}) // It was interrupted, as it should be.
    }
  }
}

function inEffect(context, { Effect, Schema, Stream }) {
  const run = (value, signal) =>
    Effect.isEffect(value) ? Effect.runPromise(value, { signal }) : value
  const lifted = (call) => Effect.tryPromise({ try: async () => call(), catch: (error) => error })
  const standard = (input) =>
    Schema.isSchema(input) ? Schema.toStandardJSONSchemaV1(Schema.toStandardSchemaV1(input)) : input

  /** A tool or a command whose `execute` gives a promise. */
  const executable = (added) => ({
    ...added,
    input: standard(added.input),
    execute(input, call) {
      const progress = (update) => lifted(() => call.progress(update))
      return run(added.execute(input, call && { ...call, progress }), call?.signal)
    },
  })
  const editorOf = (editor) => ({
    ...editor,
    add: (added, ...rest) => editor.add(added?.execute ? executable(added) : added, ...rest),
  })
  const member = (domain, name) => {
    if (name === "subscribe") {
      return (filter) => Stream.fromAsyncIterable(domain.subscribe(filter), (error) => error)
    }
    const seen = name === "transform" ? editorOf : (event) => event
    const adapted = (it) => (typeof it === "function" ? (event) => run(it(seen(event))) : it)
    return (...given) => lifted(() => domain[name](...given.map(adapted)))
  }
  const domainOf = (domain) => new Proxy({}, { get: (_, name) => member(domain, name) })
  return Object.fromEntries(
    Object.entries(context).map(([name, it]) => [name, VALUES.includes(name) ? it : domainOf(it)]),
  )
}
