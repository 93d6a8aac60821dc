// Runs inside opencode's terminal interface, and lets handover-display ask that opencode's own server. Each request and
// each reply is one line of JSON on a private socket. It draws nothing, presses no key and answers no dialog.

import fs from "node:fs"
import net from "node:net"
import path from "node:path"

const PROTOCOL = 1
const LONGEST_REQUEST = 1 << 20
const LATEST_MESSAGES = 8
// Bounds the harm of an event that a later opencode no longer sends.
const MEMORY_MILLISECONDS = 5000
const CHANGES = [
  "session.status", "session.error", "session.updated", "session.deleted",
  "message.updated", "message.removed", "message.part.updated", "message.part.removed",
  "permission.asked", "permission.replied", "question.asked", "question.replied", "question.rejected",
]
const STRICTLY = { throwOnError: true }

const data = async (call) => (await call).data
const start = (text) => (typeof text === "string" ? text.slice(0, 4000) : undefined)

/** What the server's events say and its replies do not, and those replies for as long as no event outdates them. */
function listen(api) {
  const [since, types, errors, replies] = [new Map(), new Map(), new Map(), new Map()]
  const note = ({ type, properties: { id, requestID, sessionID, status, error } }) => {
    replies.clear()
    if (type.endsWith(".asked")) since.set(id, Date.now())
    if (requestID) since.set(sessionID, Date.now()).delete(requestID)
    if (type === "session.error") errors.set(sessionID, error)
    if (type === "session.status" && types.get(sessionID) !== status.type) {
      types.set(sessionID, status.type)
      since.set(sessionID, Date.now())
      if (status.type === "busy") errors.delete(sessionID)
    }
  }
  for (const type of CHANGES) api.event.on(type, note)
  const recall = async (key, fetch) => {
    const kept = replies.get(key)
    if (kept && Date.now() - kept.at < MEMORY_MILLISECONDS) {
      // A server that hangs sends no events either.
      await api.client.global.health(STRICTLY)
      return kept.reply
    }
    const reply = fetch()
    replies.set(key, { at: Date.now(), reply })
    reply.catch(() => replies.delete(key))
    return reply
  }
  return { since, errors, recall }
}

/** A message in the server's own form, without diffs, files and the outputs of tools. */
function lighten({ info, parts }, keepsText) {
  const lightPart = ({ type, text, synthetic, metadata, tool, state }) => {
    if (type === "text") return { type, text: keepsText ? text : "", synthetic, metadata }
    const { command, filePath, description } = state.input ?? {}
    const input = { command: start(command), filePath: start(filePath), description: start(description) }
    return { type, tool, state: { status: state.status, error: start(state.error), input } }
  }
  const wanted = parts.filter(({ type }) => type === "text" || type === "tool")
  return { info: { ...info, summary: info.summary === true, system: undefined }, parts: wanted.map(lightPart) }
}

function operations(api) {
  const { since, errors, recall } = listen(api)
  const sent = new Set()
  let hasShownSession = false

  const get = (sessionID) => data(api.client.session.get({ sessionID }, STRICTLY))
  const messages = (sessionID, limit) => data(api.client.session.messages({ sessionID, limit }, STRICTLY))
  const routed = () => (api.route.current.name === "session" ? api.route.current.params.sessionID : undefined)

  /** The session itself, or for a subagent's the one that a person began. */
  async function root(id) {
    const session = await get(id)
    return session.parentID ? root(session.parentID) : session
  }

  /** The newest messages, and at least as many as `isEnough` wants. */
  async function newest(id, isEnough) {
    for (let limit = LATEST_MESSAGES; ; limit *= 4) {
      const found = await messages(id, limit)
      if (found.length < limit || isEnough(found)) return found
    }
  }

  async function describe({ id, directory, time, revert }, readMessages) {
    // The status comes first: a turn that it calls over has then left its messages.
    const status = (await data(api.client.session.status({ directory }, STRICTLY)))[id] ?? { type: "idle" }
    const known = { id, directory, status, created: time.created, since: since.get(id), error: errors.get(id) }
    return { ...known, isUndone: Boolean(revert), messages: await readMessages() }
  }

  async function dialogs(kind, { id, directory }) {
    const all = await data(api.client[kind].list({ directory }, STRICTLY))
    const roots = await Promise.all(all.map(({ sessionID }) => root(sessionID)))
    const light = ({ id, permission, patterns, questions }) => ({ since: since.get(id), permission, patterns, questions })
    return all.filter((_, at) => roots[at].id === id).map(light)
  }

  async function shown(id) {
    const session = await root(id)
    const latest = async () => (await messages(session.id, LATEST_MESSAGES)).map((it) => lighten(it, false))
    return {
      session: await describe(session, latest),
      dialogs: [...(await dialogs("permission", session)), ...(await dialogs("question", session))],
    }
  }

  return {
    async look() {
      const id = routed()
      hasShownSession ||= Boolean(id)
      const has = (flag) => process.argv.some((word) => word.split("=")[0] === flag)
      // At its start it shows the home screen for a moment, on the way to what its arguments ask for.
      const isOnItsWay = !hasShownSession && since.size === 0 && ["--prompt", "--session", "-s"].some(has)
      const found = await recall(`look ${id}`, async () => (id ? shown(id) : { session: null, dialogs: [] }))
      return { ...found, isStarting: !id && isOnItsWay, hasMenu: api.ui.dialog.open }
    },

    history: ({ session: id, mark }) =>
      recall(`history ${id} ${mark}`, async () =>
        describe(await get(id), async () => {
          const found = await newest(id, ([oldest]) => oldest.info.time.created < mark)
          return found.filter(({ info }) => info.time.created >= mark).map((it) => lighten(it, it.info.role !== "user"))
        }),
      ),

    async send({ session: id, key, text }) {
      // Without these the server would switch the session to its default agent, which may be allowed more.
      const isPrompt = ({ info }) => info.role === "user"
      const { agent, model } = (await newest(id, (found) => found.some(isPrompt))).findLast(isPrompt)?.info ?? {}
      const route = routed()
      const session = route && (await root(route))
      if (session?.id !== id || routed() !== route) return "not_shown"
      if (session.revert) return "undone"
      if (sent.has(key)) return "sent"
      sent.add(key)
      const parts = [{ type: "text", text, metadata: { handoverKey: key } }]
      const manner = { agent, model: model && { providerID: model.providerID, modelID: model.modelID } }
      await api.client.session.promptAsync({ sessionID: id, ...manner, variant: model?.variant, parts }, STRICTLY)
      return "sent"
    },

    async remove({ session: sessionID, message: messageID, key }) {
      // The server refuses this while the session is in a turn.
      const isRemoved = (await data(api.client.session.deleteMessage({ sessionID, messageID }))) === true
      if (isRemoved) sent.delete(key)
      return isRemoved
    },
  }
}

async function answer(known, line) {
  try {
    const request = JSON.parse(line)
    if (request.protocol !== PROTOCOL) throw new Error("another version of handover-display launched it")
    return { done: await known[request.ask](request) }
  } catch (error) {
    return { failed: start(String(error?.message ?? error?.data?.message ?? error)) }
  }
}

function serve(known, connection) {
  let unread = ""
  connection.setEncoding("utf8").on("error", () => connection.destroy())
  connection.on("data", async (more) => {
    unread += more
    if (unread.length > LONGEST_REQUEST) return connection.destroy()
    // A request that its sender's end cut short is never acted on.
    if (!unread.endsWith("\n")) return
    const line = unread
    unread = ""
    // Half of a surrogate pair, which a cut can leave, is not valid JSON for every reader.
    const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value)
    connection.write(`${JSON.stringify(await answer(known, line), wellFormed)}\n`)
  })
}

export default {
  id: "handover-display",
  async tui(api) {
    const socket = path.join(process.env.HANDOVER_OPENCODE_SOCKETS, `${process.pid}.sock`)
    const known = operations(api)
    fs.rmSync(socket, { force: true })
    const server = net.createServer((connection) => serve(known, connection))
    api.lifecycle.onDispose(() => {
      server.close()
      fs.rmSync(socket, { force: true })
    })
    await new Promise((resolve, reject) => server.on("error", reject).listen(socket, resolve))
  },
}
