// What Voxy would have stored of the payloads that a player was sent.
const { readStates, readBiomes } = require('../lib/chunk')
const { key } = require('../lib/rules')
const { Reader } = require('../lib/wire')

/** The chunks of Voxy World Gen's disc around a chunk, as `[x, z]`. */
function disc ([x, z], radius) {
  const batches = radius + 3 >> 2
  const steps = Array.from({ length: 8 * batches + 4 }, (_, i) => i - 4 * batches)
  const inside = steps.flatMap(dx => steps.map(dz => [dx, dz])).filter(([dx, dz]) => (dx >> 2) ** 2 + (dz >> 2) ** 2 <= batches ** 2)
  return inside.map(([dx, dz]) => [(x & ~3) + dx, (z & ~3) + dz])
}

class Horizon {
  /** Each chunk's sections by their y, in the order in which the chunks first came. */
  chunks = new Map()
  payloads = 0

  take (bytes, world) {
    const reader = new Reader(bytes)
    const dimension = reader.string()
    if (dimension !== this.dimension) Object.assign(this, { dimension, chunks: new Map() })
    const [z, x] = [reader.i32(), reader.i32(), reader.i32()]
    if (!this.chunks.has(key(x, z))) this.chunks.set(key(x, z), new Map())
    for (let count = reader.varint(); count > 0; count--) {
      const y = reader.i32()
      const states = readStates(new Reader(reader.sized()))
      const biomes = readBiomes(new Reader(reader.sized()), world.biomes)
      const [block, sky] = [0, 1].map(() => reader.u8() ? reader.sized() : Buffer.alloc(2048))
      this.chunks.get(key(x, z)).set(y, { states, biomes, block, sky })
    }
    this.payloads++
  }

  /** A section that never came is air. */
  stateAt ([x, y, z]) { return this.chunks.get(key(x >> 4, z >> 4))?.get(y >> 4)?.states[(y & 15) << 8 | (z & 15) << 4 | x & 15] ?? 0 }
}

module.exports = { Horizon, disc }
