// Reading sessions from opencode's server.

/** @import { Message, OpencodeClient, Part, Session } from "@opencode-ai/sdk/v2" */
/** @typedef {{ info: Message, parts: Part[] }} Entry */

export const STRICTLY = /** @type {const} */ ({ throwOnError: true })
const LATEST_MESSAGES = 8

/** @param {unknown} text */
export const start = (text) => (typeof text === "string" ? text.slice(0, 4000) : undefined)

/**
 * A message in the server's own form, without diffs, files and the outputs of tools.
 * @param {Entry} entry
 * @param {boolean} keepsText
 */
export function lighten({ info, parts }, keepsText) {
  /** @param {Part} part */
  const lightPart = (part) => {
    if (part.type === "text") return { ...part, text: keepsText ? part.text : "" }
    if (part.type !== "tool") return []
    const { type, tool, state } = part
    const { command, filePath, description } = state.input ?? {}
    const input = { command: start(command), filePath: start(filePath), description: start(description) }
    const error = state.status === "error" ? start(state.error) : undefined
    return { type, tool, state: { status: state.status, error, input } }
  }
  return { info: { ...info, summary: info.summary === true, system: undefined }, parts: parts.flatMap(lightPart) }
}

/**
 * The session itself, or for a subagent's the one that a person began.
 * @param {OpencodeClient} client
 * @param {string} sessionID
 * @returns {Promise<Session>}
 */
export async function root(client, sessionID) {
  const { data: session } = await client.session.get({ sessionID }, STRICTLY)
  return session.parentID ? root(client, session.parentID) : session
}

/**
 * A session's status, or that of a subagent whose retries hold it up, and whose it is.
 * @param {OpencodeClient} client
 * @param {Session} session
 */
export async function statusOf(client, { id, directory }) {
  const { data: statuses } = await client.session.status({ directory }, STRICTLY)
  for (const [of, status] of statuses[id]?.type === "busy" ? Object.entries(statuses) : []) {
    if (status.type === "retry" && (await root(client, of)).id === id) return { status, of }
  }
  return { status: statuses[id] ?? { type: "idle" }, of: id }
}

/**
 * The newest messages, oldest first, and at least as many as `isEnough` wants.
 * @param {OpencodeClient} client
 * @param {string} sessionID
 * @param {(found: Entry[]) => boolean} isEnough
 */
export async function newest(client, sessionID, isEnough = () => true) {
  for (let limit = LATEST_MESSAGES; ; limit *= 4) {
    const { data: found } = await client.session.messages({ sessionID, limit }, STRICTLY)
    if (found.length < limit || isEnough(found)) return found
  }
}

/**
 * The open approvals and questions of a session and its subagents.
 * @param {OpencodeClient} client
 * @param {Session} session
 */
export async function dialogs(client, { id, directory }) {
  const { data: approvals } = await client.permission.list({ directory }, STRICTLY)
  const { data: questions } = await client.question.list({ directory }, STRICTLY)
  const all = [
    ...approvals.map(({ id, sessionID, permission, patterns }) => ({ id, sessionID, permission, patterns })),
    ...questions.map(({ id, sessionID, questions }) => ({ id, sessionID, questions })),
  ]
  const roots = await Promise.all(all.map(({ sessionID }) => root(client, sessionID)))
  return all.filter((_, at) => roots[at].id === id)
}
