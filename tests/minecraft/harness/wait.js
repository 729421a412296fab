// Waiting for conditions. A limit only ends a test that would hang: none says how fast the server must be.
const assert = require('assert/strict')
const { sleep } = require('../lib/link')

const PATIENCE_MS = 1000 * Number(process.env.PATIENCE_SECONDS ?? 40)

/** Polls `holds`, which may be async, and returns its first true answer. `what` is a text or gives one. */
async function until (what, holds, ms = PATIENCE_MS) {
  for (const end = Date.now() + ms; ; await sleep(10)) {
    const answer = await holds()
    if (answer) return answer
    if (Date.now() > end) assert.fail(`gave up waiting for ${typeof what === 'function' ? what() : what}`)
  }
}

module.exports = { PATIENCE_MS, until, sleep }
