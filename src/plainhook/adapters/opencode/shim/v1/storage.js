// V2's `ctx.storage`. Each key has a file, so that several OpenCodes never undo each other.
import { createHash, randomUUID } from "node:crypto"
import * as fs from "node:fs/promises"
import { join } from "node:path"

export function storage(root, pluginID) {
  const hash = (text) => createHash("sha256").update(text).digest("hex").slice(0, 32)
  const folder = join(root, hash(pluginID))
  const fileOf = (key) => join(folder, `${hash(key)}.json`)
  const absent = (error) => (error.code === "ENOENT" ? undefined : Promise.reject(error))
  const read = (file) => fs.readFile(file, "utf8").then(JSON.parse, absent)
  return {
    get: async (key) => (await read(fileOf(key)))?.value,
    async set(key, value) {
      const draft = join(folder, randomUUID())
      await fs.mkdir(folder, { recursive: true })
      await fs.writeFile(draft, JSON.stringify({ key, value }), { mode: 0o600 })
      await fs.rename(draft, fileOf(key))
    },
    remove: (key) => fs.rm(fileOf(key), { force: true }),
    async scan({ prefix = "", after = "", limit = Infinity } = {}) {
      const names = ((await fs.readdir(folder).catch(absent)) ?? []).filter((n) =>
        /\.json$/.test(n),
      )
      const all = await Promise.all(names.map((name) => read(join(folder, name))))
      const found = all.filter((each) => each?.key.startsWith(prefix) && each.key > after)
      const entries = found.sort((a, b) => (a.key < b.key ? -1 : 1)).slice(0, limit)
      return { entries, ...(found.length > limit && { next: entries.at(-1).key }) }
    },
  }
}
