// Loads and starts the V2 plugins that the `plugins` option lists.
import { existsSync, readFileSync, statSync } from "node:fs"
import { homedir } from "node:os"
import { dirname, isAbsolute, join, resolve } from "node:path"
import { fileURLToPath, pathToFileURL } from "node:url"
import { inTime } from "./deadline.js"
import { setupOf } from "./effect.js"

/** The folder of the config file that gave us these options, if a file did. */
export function baseOf(config, options) {
  const text = JSON.stringify(options)
  const origin = config.plugin_origins?.find(
    ({ spec }) => Array.isArray(spec) && JSON.stringify(spec[1]) === text,
  )
  if (!origin || !existsSync(origin.source)) return undefined
  return statSync(origin.source).isDirectory() ? origin.source : dirname(origin.source)
}

/** Starts each in turn, and returns a function that ends them all. */
export async function start(host, entries = [], base) {
  if (!Array.isArray(entries)) return host.report("plainhook's option 'plugins' must be a list")
  const ids = new Set(["plainhook"])
  const cleanups = []
  for (const entry of entries) {
    const [source, given] = entry?.package ? [entry.package, entry.options] : [entry].flat()
    const plugin = {}
    try {
      const options = given ?? {}
      if (options.constructor !== Object) throw new Error("its options must be an object")
      const found = await inTime(load(source, [base, host.directory]))
      if (ids.has(found.id)) throw new Error(`the id "${found.id}" is taken`)
      ids.add((plugin.id = found.id))
      const cleanup = await inTime(found.setup(host.context(plugin, options)))
      if (typeof cleanup === "function") cleanups.unshift({ plugin, cleanup })
    } catch (error) {
      host.unregister(plugin)
      host.report(`the V2 plugin ${JSON.stringify(source)} is off: ${error?.message ?? error}`)
    }
  }
  return async () => {
    for (const { plugin, cleanup } of cleanups) {
      await (async () => cleanup())().catch((error) => host.failed(plugin, "its cleanup", error))
    }
  }
}

async function load(source, folders) {
  if (typeof source !== "string") throw new Error('write "path" or ["package", {options}]')
  const file = locate(source, folders)
  const found = (await import(pathToFileURL(file).href)).default
  if (typeof found?.id === "string" && typeof found.setup === "function") return found
  if (typeof found?.id === "string" && typeof found.effect === "function") {
    const library = first(["effect"], dirname(file))
    if (!library) throw new Error("it is an {id, effect} plugin, and has no `effect` package")
    return { id: found.id, setup: setupOf(found, await import(pathToFileURL(library).href)) }
  }
  if (typeof (found?.server ?? found) === "function") {
    throw new Error(`it is a V1 plugin; list it under OpenCode's own "plugin"`)
  }
  throw new Error("its default export is neither {id, setup} nor {id, effect}")
}

/** The entry file, by V2's rules: `server` beats `index`. */
function locate(source, [base, project]) {
  const named = source.startsWith("file:") ? fileURLToPath(source) : source
  if (!isAbsolute(named) && !/^(\.\.?|~)([\\/]|$)/.test(named)) {
    const name = named.replace(/(?<=.)@.*/, "")
    const file = first([`${name}/server`, name], base) ?? first([`${name}/server`, name], project)
    if (file) return file
    if (existsSync(join(base, named))) throw new Error(`a path needs a dot: write "./${named}"`)
    throw new Error(`it is not installed; run \`npm install ${named}\` in ${base}`)
  }
  const path = named.startsWith("~") ? join(homedir(), named.slice(1)) : resolve(base, named)
  const manifest = join(path, "package.json")
  const { name, exports } = existsSync(manifest) ? readJson(manifest) : {}
  const exported = name && exports ? first([`${name}/server`, name], path) : undefined
  const file = exported ?? first([join(path, "server"), path], base)
  if (file) return file
  throw new Error(`there is no module at ${path}`)
}

function readJson(path) {
  return JSON.parse(new TextDecoder().decode(readFileSync(path))) // The decoder drops a BOM.
}

function first(specifiers, folder) {
  for (const specifier of specifiers) {
    try {
      return Bun.resolveSync(specifier, folder)
    } catch {} // Not under this name.
  }
}
