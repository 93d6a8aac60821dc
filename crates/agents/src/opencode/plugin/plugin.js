// Runs inside opencode's terminal interface, and lets handover-display ask that opencode's own server. Each request and
// each reply is one line of JSON on a private socket. It draws nothing, presses no key and answers no dialog.

import fs from "node:fs"
import net from "node:net"
import path from "node:path"
import process from "node:process"

import { Relay } from "./relay.js"
import { start } from "./sessions.js"

/** @import { TuiPluginApi, TuiPluginModule } from "@opencode-ai/plugin/tui" */

const PROTOCOL = 1
const LONGEST_REQUEST = 1 << 20
const REQUESTS = /** @type {const} */ (["look", "history", "send", "remove"])

/**
 * @param {Relay} relay
 * @param {string} line
 */
async function answer(relay, line) {
  try {
    const request = JSON.parse(line)
    const ask = REQUESTS.find((known) => known === request.ask)
    if (!ask || request.protocol !== PROTOCOL) throw new Error("another version of handover-display launched it")
    return { done: await relay[ask](request) }
  } catch (thrown) {
    const error = /** @type {{ message?: string, data?: { message?: string } } | undefined} */ (thrown)
    return { failed: start(String(error?.message ?? error?.data?.message ?? error)) }
  }
}

/**
 * Half of a surrogate pair, which a cut can leave, is not valid JSON for every reader.
 * @param {string} _key
 * @param {unknown} value
 */
const wellFormed = (_key, value) => (typeof value === "string" ? value.toWellFormed() : value)

/**
 * @param {Relay} relay
 * @param {net.Socket} connection
 */
function serve(relay, connection) {
  let unread = ""
  connection.setEncoding("utf8").on("error", () => connection.destroy())
  connection.on("data", async (more) => {
    unread += more
    if (unread.length > LONGEST_REQUEST) return connection.destroy()
    // A request that its sender's end cut short is never acted on.
    if (!unread.endsWith("\n")) return
    const line = unread
    unread = ""
    connection.write(`${JSON.stringify(await answer(relay, line), wellFormed)}\n`)
  })
}

/** @param {TuiPluginApi} api */
async function tui(api) {
  const folder = process.env.HANDOVER_OPENCODE_SOCKETS
  if (!folder) return
  const socket = path.join(folder, `${process.pid}.sock`)
  const relay = new Relay(api)
  fs.rmSync(socket, { force: true })
  const server = net.createServer((connection) => serve(relay, connection))
  api.lifecycle.onDispose(() => {
    server.close()
    fs.rmSync(socket, { force: true })
  })
  // The interface waits for this function, and works as well without a socket.
  server.on("error", () => server.close()).listen(socket)
}

/** @type {TuiPluginModule} */
export default { id: "handover-display", tui }
