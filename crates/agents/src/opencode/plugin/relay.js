// The answers to the requests of `link.rs`.

import process from "node:process"

import { Memory } from "./memory.js"
import { STRICTLY, dialogs, lighten, newest, root, statusOf } from "./sessions.js"

/** @import { TuiPluginApi } from "@opencode-ai/plugin/tui" */
/** @import { Session } from "@opencode-ai/sdk/v2" */
/** @import { Entry } from "./sessions.js" */

// At its start opencode shows the home screen for a moment, on the way to what one of these asks for.
const FLAGS_THAT_LEAVE_HOME = ["--prompt", "--session", "-s"]
const MILLISECONDS_TO_LEAVE_HOME = 15000

export class Relay {
  #api
  #memory
  /** @type {Set<string>} */
  #sent = new Set()
  /** Until this time the home screen means that it is starting. */
  #startsUntil = 0

  /** @param {TuiPluginApi} api */
  constructor(api) {
    this.#api = api
    this.#memory = new Memory(api)
    const leavesHome = process.argv.some((word) => FLAGS_THAT_LEAVE_HOME.includes(word.split("=")[0]))
    if (leavesHome) this.#startsUntil = Date.now() + MILLISECONDS_TO_LEAVE_HOME
  }

  /** The id of the session on the screen. */
  #routed() {
    const route = this.#api.route.current
    return route.name === "session" ? String(route.params?.sessionID) : undefined
  }

  /**
   * @param {Session} session
   * @param {() => Promise<unknown[]>} readMessages
   */
  async #describe(session, readMessages) {
    const { id, directory, time, revert } = session
    // The status comes first: a turn that it calls over has then left its messages.
    const { status, of } = await statusOf(this.#api.client, session)
    const known = { id, directory, status, created: time.created }
    const heard = { since: this.#memory.since.get(of), error: this.#memory.errors.get(id) }
    return { ...known, ...heard, isUndone: Boolean(revert), messages: await readMessages() }
  }

  /** @param {string | undefined} id */
  async #shown(id) {
    if (!id) return { session: null, dialogs: [] }
    const { client } = this.#api
    const session = await root(client, id)
    const latest = async () => (await newest(client, session.id)).map((entry) => lighten(entry, false))
    return {
      session: await this.#describe(session, latest),
      dialogs: (await dialogs(client, session)).map((it) => ({ ...it, since: this.#memory.since.get(it.id) })),
    }
  }

  async look() {
    const id = this.#routed()
    if (id) this.#startsUntil = 0
    const isStarting = Date.now() < this.#startsUntil && this.#memory.since.size === 0
    const shown = await this.#memory.recall(`look ${id}`, () => this.#shown(id))
    return { ...shown, isStarting, hasMenu: this.#api.ui.dialog.open }
  }

  /** @param {{ session: string, mark: number }} request */
  history({ session: id, mark }) {
    const { client } = this.#api
    const sinceMark = async () => {
      const found = await newest(client, id, ([oldest]) => oldest.info.time.created < mark)
      return found.filter(({ info }) => info.time.created >= mark).map((it) => lighten(it, it.info.role !== "user"))
    }
    return this.#memory.recall(`history ${id} ${mark}`, async () => this.#describe(await root(client, id), sinceMark))
  }

  /**
   * The agent and model of a session's last prompt. Without them the server would switch the session to its default
   * agent, which may be allowed more.
   * @param {string} id
   */
  async #manner(id) {
    /** @param {Entry[]} found */
    const lastPrompt = (found) => found.map(({ info }) => info).findLast((info) => info.role === "user")
    const prompt = lastPrompt(await newest(this.#api.client, id, (found) => Boolean(lastPrompt(found))))
    if (!prompt) return {}
    const { providerID, modelID, variant } = prompt.model
    return { agent: prompt.agent, model: { providerID, modelID }, variant }
  }

  /** @param {{ session: string, key: string, text: string }} request */
  async send({ session: sessionID, key, text }) {
    const manner = await this.#manner(sessionID)
    const routed = this.#routed()
    const session = routed ? await root(this.#api.client, routed) : undefined
    if (session?.id !== sessionID || this.#routed() !== routed) return "not_shown"
    if (session.revert) return "undone"
    if (this.#sent.has(key)) return "sent"
    this.#sent.add(key)
    const part = /** @type {const} */ ({ type: "text", text, metadata: { handoverKey: key } })
    await this.#api.client.session.promptAsync({ sessionID, ...manner, parts: [part] }, STRICTLY)
    return "sent"
  }

  /** @param {{ session: string, message: string, key: string }} request */
  async remove({ session: sessionID, message: messageID, key }) {
    // The server refuses this while the session is in a turn.
    const isRemoved = (await this.#api.client.session.deleteMessage({ sessionID, messageID })).data === true
    if (isRemoved) this.#sent.delete(key)
    return isRemoved
  }
}
