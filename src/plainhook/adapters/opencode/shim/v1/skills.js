// V2's skill transforms. V1 finds skills only as SKILL.md files, so each is written out as one.
import { createHash } from "node:crypto"
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs"
import { homedir } from "node:os"
import { dirname, join, resolve } from "node:path"

export async function configureSkills(host, config) {
  const skills = new Map()
  const sources = { paths: [], urls: [] }
  const add = (skill) => void skills.set(skill.id ?? skill.name, { ...skill })
  await host.transform("skill", (plugin) => {
    const ifAdded = (what, act) => (id, change) =>
      skills.has(id) ? void act(id, change) : host.lacks(plugin, `skill.${what} on "${id}"`)
    return {
      add,
      list: () => [...skills.values()],
      get: (id) => skills.get(id),
      update: ifAdded("update", (id, change) => change(skills.get(id))),
      remove: ifAdded("remove", (id) => skills.delete(id)),
      // Early versions of V2 had sources instead.
      source({ skill, path, url }) {
        if (skill) add({ ...skill, path: skill.location })
        else sources[url ? "urls" : "paths"].push(url ?? path)
      },
    }
  })
  const users = skills.size ? usersSkills(host, config) : new Set()
  for (const [id, skill] of skills) if (!users.has(id)) sources.paths.push(saved(host, id, skill))
  for (const [key, added] of Object.entries(sources)) {
    if (!added.length) continue
    config.skills = { ...config.skills, [key]: [...added, ...(config.skills?.[key] ?? [])] }
  }
}

/** The folder that holds the skill. It is named for the text, so it never has to change. */
function saved(host, id, { description, content, path }) {
  const beside = path && existsSync(path) ? `\n\nThis skill's files are in ${dirname(path)}` : ""
  const head = `name: ${JSON.stringify(id)}\ndescription: ${JSON.stringify(description ?? "")}`
  const text = `---\n${head}\n---\n${content}${beside}\n`
  const name = createHash("sha256").update(text).digest("hex").slice(0, 16)
  const file = join(host.state, "skills", name, "SKILL.md")
  if (!existsSync(file)) {
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(`${file}.${process.pid}`, text)
    renameSync(`${file}.${process.pid}`, file)
  }
  return dirname(file)
}

/** The names of the skills in V1's usual places. Between two of one name it would pick by chance. */
function usersSkills({ directory, worktree }, config) {
  const home = homedir()
  const folders = [directory]
  for (let at = directory; at !== worktree && at !== dirname(at);) folders.push((at = dirname(at)))
  const roots = [
    join(process.env.XDG_CONFIG_HOME || join(home, ".config"), "opencode"),
    ...[home, ...folders].flatMap((at) =>
      [".opencode", ".claude", ".agents"].map((n) => join(at, n)),
    ),
  ].flatMap((root) => [join(root, "skill"), join(root, "skills")])
  if (process.env.OPENCODE_CONFIG_DIR) roots.push(process.env.OPENCODE_CONFIG_DIR)
  for (const path of config.skills?.paths ?? []) {
    roots.push(
      resolve(
        directory,
        path.replace(/^~(?=\/)/, () => home),
      ),
    )
  }
  const names = new Set()
  for (const cwd of roots.filter(existsSync)) {
    const options = { cwd, absolute: true, followSymlinks: true }
    for (const file of new Bun.Glob("**/SKILL.md").scanSync(options)) {
      names.add(/^name:\s*["']?(.*?)["']?\s*$/m.exec(readFileSync(file, "utf8"))?.[1])
    }
  }
  return names
}
