// The records that V2's transforms edit, laid under a table of V1's config.
import { isDeepStrictEqual } from "node:util"

const isTable = (value) => value?.constructor === Object
const steps = (path) => path.split(".")
const read = (object, path) => path.reduce((inner, key) => inner?.[key], object)

function write(object, path, value) {
  path.slice(0, -1).reduce((inner, key) => (inner[key] ??= {}), object)[path.at(-1)] = value
}

/** A copy that, unlike a structured clone, lets functions such as `fetch` through. */
function copy(value) {
  if (Array.isArray(value)) return value.map(copy)
  if (!isTable(value)) return value
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, copy(inner)]))
}

/** The paths at which `after` differs from `before`, each with its new value. */
function* changes(before, after, path = []) {
  if (isTable(after) && path.at(-1) !== "model") {
    for (const key of Object.keys(after)) yield* changes(before?.[key], after[key], [...path, key])
  } else if (after !== undefined && !isDeepStrictEqual(before, after)) yield [path, after]
}

export const modelName = ({ providerID, id }) => `${providerID}/${id}`

export class Drafts {
  #host
  #kind
  #fields
  #blank
  #table
  #users
  #records = new Map()

  /**
   * `table` is V1's, by id. `fields` maps a V2 path to V1's, or to V1's and a converter.
   * `blank(id)` is a new V2 record.
   */
  constructor(host, { kind, table, fields, blank }) {
    this.#host = host
    this.#kind = kind
    this.#table = table
    this.#users = copy(table)
    this.#blank = blank
    this.#fields = Object.entries(fields).map(([from, field]) => {
      const [to, convert] = [field].flat()
      return { from: steps(from), to: to && steps(to), convert }
    })
  }

  list() {
    return Object.keys(this.#table).map((id) => this.get(id))
  }

  get(id) {
    if (!this.#records.has(id) && Object.hasOwn(this.#table, id)) {
      const record = this.#blank(id)
      for (const { from, to, convert } of this.#fields) {
        const value = to && !convert ? read(this.#table[id], to) : undefined
        if (value !== undefined) write(record, from, copy(value))
      }
      this.#records.set(id, record)
    }
    return this.#records.get(id)
  }

  /** Creates the record if need be. As on V2, what the user has set stays. */
  update(plugin, id, change) {
    const record = this.get(id) ?? this.#blank(id)
    const before = copy(record)
    change(record)
    this.#records.set(id, record)
    this.#table[id] ??= {}
    for (const [path, value] of changes(before, record)) {
      const field = this.#fields.find(({ from }) => from.every((key, at) => key === path[at]))
      if (!field) this.#host.lacks(plugin, `the ${this.#kind} field ${path.join(".")}`)
      if (!field?.to) continue
      const place = [...field.to, ...path.slice(field.from.length)]
      const users = read(this.#users[id], place)
      const ours = field.convert ? field.convert(value) : value
      write(
        this.#table[id],
        place,
        isTable(ours) && isTable(users) ? { ...ours, ...users } : (users ?? ours),
      )
    }
  }

  /** Forgets a record that a plugin has added, and says whether it was one. */
  remove(id) {
    if (Object.hasOwn(this.#users, id)) return false
    this.#records.delete(id)
    return Object.hasOwn(this.#table, id) && delete this.#table[id]
  }
}
