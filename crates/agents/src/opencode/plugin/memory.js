// What the server's events say and its replies do not, and those replies for as long as no event outdates them.

/** @import { TuiPluginApi } from "@opencode-ai/plugin/tui" */
/** @import { Event } from "@opencode-ai/sdk/v2" */

// Bounds the harm of an event that a later opencode no longer sends.
const MEMORY_MILLISECONDS = 5000
const CHANGES = /** @type {const} */ ([
  "session.status", "session.error", "session.updated", "session.deleted",
  "message.updated", "message.removed", "message.part.updated", "message.part.removed",
  "permission.asked", "permission.replied", "question.asked", "question.replied", "question.rejected",
])

export class Memory {
  /**
   * By their ids, when each dialog opened, and when each session changed its status or had a dialog answered.
   * @type {Map<string, number>}
   */
  since = new Map()
  /**
   * Each session's last error since its last turn began.
   * @type {Map<string | undefined, unknown>}
   */
  errors = new Map()
  /** @type {Map<string, string>} */
  #statuses = new Map()
  /** @type {Map<string, { at: number, reply: Promise<unknown> }>} */
  #replies = new Map()
  #api

  /** @param {TuiPluginApi} api */
  constructor(api) {
    this.#api = api
    for (const type of CHANGES) api.event.on(type, (event) => this.#note(event))
  }

  /** @param {Extract<Event, { type: (typeof CHANGES)[number] }>} event */
  #note({ type, properties }) {
    this.#replies.clear()
    if (type === "permission.asked" || type === "question.asked") this.since.set(properties.id, Date.now())
    if ("requestID" in properties) this.since.set(properties.sessionID, Date.now()).delete(properties.requestID)
    if (type === "session.error") this.errors.set(properties.sessionID, properties.error)
    if (type === "session.status" && this.#statuses.get(properties.sessionID) !== properties.status.type) {
      this.#statuses.set(properties.sessionID, properties.status.type)
      this.since.set(properties.sessionID, Date.now())
      if (properties.status.type === "busy") this.errors.delete(properties.sessionID)
    }
  }

  /**
   * @template T
   * @param {string} key
   * @param {() => Promise<T>} fetch
   * @returns {Promise<T>}
   */
  async recall(key, fetch) {
    const kept = this.#replies.get(key)
    if (kept && Date.now() - kept.at < MEMORY_MILLISECONDS) {
      // A server that hangs sends no events either.
      await this.#api.client.global.health({ throwOnError: true })
      return /** @type {Promise<T>} */ (kept.reply)
    }
    const reply = fetch()
    this.#replies.set(key, { at: Date.now(), reply })
    reply.catch(() => this.#replies.delete(key))
    return reply
  }
}
