// Runs inside a Claude Code that handover-display launched in bypass mode, where by default every message to the inbox
// waits for a person. It lets through those for which handover-display has left a pass, and leaves all else alone.

/**
 * The part of Claude Code's interface for plugins that is used here.
 * @typedef {object} Engine
 * @property {{ root: string }} plugin
 * @property {{ id(): Promise<string> }} session
 * @property {{ read(): Promise<Record<string, unknown>> }} settings
 * @property {{ list(path: string): Promise<{ name: string }[]>, read(path: string): Promise<string> }} fs
 * @property {{ submit(prompt: { text: string }): Promise<unknown> }} prompt
 *
 * @typedef {{ origin: { kind: string }, text: string, agentId?: string }} Delivery
 * @typedef {($: Engine, delivery: Delivery, next: (delivery: Delivery) => Promise<object>) => Promise<object>} Hook
 * @typedef {{ session: string, text: string, opening: string }} Pass
 */

/**
 * Claude Code puts a backslash into any tag that looks like one of its own.
 * @param {string} text
 */
const plain = (text) => text.replaceAll("\\", "")

/**
 * @param {Engine} $
 * @param {string} text
 * @returns {Promise<Pass | undefined>}
 */
async function passFor($, text) {
  const folder = $.plugin.root.replace(/[^/]+\/?$/, "passes")
  const session = await $.session.id()
  for (const { name } of await $.fs.list(folder).catch(() => [])) {
    /** @type {Pass | undefined} */
    const pass = await $.fs.read(`${folder}/${name}`).then(JSON.parse).catch(() => undefined)
    if (pass?.session === session && plain(pass.text) === plain(text)) return pass
  }
}

/** @param {(event: "session.receive", hook: Hook) => unknown} on */
export const register = (on) => {
  on("session.receive", async ($, delivery, next) => {
    if (delivery.origin.kind !== "peer" || delivery.agentId !== undefined) return next(delivery)
    const pass = await passFor($, delivery.text)
    // Whatever the user or their organisation has chosen for the inbox stands.
    if (!pass || (await $.settings.read()).crossSessionInbound !== undefined) return next(delivery)
    // It settles only when the message has its turn. The sender learns of a failure from the transcript.
    $.prompt.submit({ text: pass.opening + delivery.text }).catch(() => {})
    return { consumed: "handover-display made it a prompt" }
  })
}
