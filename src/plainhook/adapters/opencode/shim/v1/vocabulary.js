// V1's names for tools, arguments, permissions and errors, and V2's.

const TOOLS = { bash: "shell", apply_patch: "patch", task: "subagent" }
const PATH = { filePath: "path" }
const KEYS = {
  read: PATH,
  write: PATH,
  edit: PATH,
  task: { subagent_type: "agent", task_id: "sessionID" },
  skill: { name: "id" },
}
const inverse = (table) => Object.fromEntries(Object.entries(table).map(([a, b]) => [b, a]))
const lookUp = (table, name) => (Object.hasOwn(table, name) ? table[name] : name)
const renamed = (object, table) =>
  Object.fromEntries(
    Object.entries(object ?? {}).map(([key, value]) => [lookUp(table, key), value]),
  )

/** Permissions have the names of the tools. */
export const nameInV2 = (name) => lookUp(TOOLS, name)
export const nameInV1 = (name) => lookUp(inverse(TOOLS), name)

/** A call of a built-in tool in V2's words, and `args`, which turns an input back. */
export function callInV2(tool, given) {
  if (tool === "edit" && given?.oldString === "") {
    // On V1 this creates a file.
    const keys = { ...PATH, newString: "content" }
    const { oldString, ...input } = renamed(given, keys)
    return { name: "write", input, args: (it) => ({ ...renamed(it, inverse(keys)), oldString }) }
  }
  const keys = KEYS[tool] ?? {}
  const args = (input) => renamed(input, inverse(keys))
  return { name: nameInV2(tool), input: renamed(given, keys), args }
}

export const modelInV2 = ({ providerID, modelID, id, variant }) => ({
  providerID,
  id: modelID ?? id,
  ...(variant && variant !== "default" && { variant }),
})

export const rulesInV2 = (rules) =>
  rules?.map(({ permission, pattern, action }) => ({
    action: nameInV2(permission),
    resource: pattern,
    effect: action,
  }))

export const rulesInV1 = (rules) =>
  rules?.map(({ action, resource, effect }) => ({
    permission: nameInV1(action),
    pattern: resource,
    action: effect,
  }))

const ERRORS = {
  ProviderAuthError: "provider.auth",
  ContentFilterError: "provider.content-filter",
  ContextOverflowError: "provider.invalid-request",
}

export function errorInV2({ name, data = {} }) {
  const { message = name, statusCode: status, responseBody, responseHeaders } = data
  let type = ERRORS[name] ?? "provider.unknown"
  if (status === 401 || status === 403) type = "provider.auth"
  else if (status === 429) type = "provider.rate-limit"
  else if (status >= 500) type = "provider.internal"
  else if (status >= 400) type = "provider.invalid-request"
  return { type, message, status, response: { body: responseBody ?? "", headers: responseHeaders } }
}
