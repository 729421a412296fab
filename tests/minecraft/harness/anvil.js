// Reads and writes Minecraft's region files, with no code of the server's.
const assert = require('assert/strict')
const fs = require('fs')
const path = require('path')
const zlib = require('zlib')
const nbt = require('prismarine-nbt')
const { describe, stateId } = require('./blocks')

const SECTOR = 4096
const ZLIB = 2
const FOLDERS = { overworld: 'region', nether: 'DIM-1/region', end: 'DIM1/region' }

const headerOffset = (x, z) => 4 * ((z & 31) * 32 + (x & 31))

/** The values of a paletted container. */
function expand (palette, longs, count, minBits) {
  if (palette.length === 1) return Array(count).fill(palette[0])
  const bits = Math.max(minBits, Math.ceil(Math.log2(palette.length)))
  const perLong = Math.floor(64 / bits)
  return longs.flatMap(([high, low]) => {
    const digits = [high, low].map(word => (word >>> 0).toString(2).padStart(32, '0')).join('')
    return Array.from({ length: perLong }, (_, i) => palette[parseInt(digits.slice(64 - (i + 1) * bits, 64 - i * bits), 2)])
  }).slice(0, count)
}

/** A stored chunk's sections by their y, each with state ids, names of biomes, and any stored light. */
function readChunk (world, dimension, x, z) {
  const file = fs.readFileSync(path.join(world, FOLDERS[dimension], `r.${x >> 5}.${z >> 5}.mca`))
  const start = file.readUIntBE(headerOffset(x, z), 3) * SECTOR
  assert.ok(start > 0, `chunk ${x},${z} is not stored`)
  assert.equal(file[start + 4], ZLIB)
  const chunk = nbt.simplify(nbt.parseUncompressed(zlib.inflateSync(file.subarray(start + 5, start + 4 + file.readUInt32BE(start)))))
  return new Map(chunk.sections.filter(section => section.block_states).map(({ Y, block_states: blocks, biomes, SkyLight, BlockLight }) => [Y, {
    states: expand(blocks.palette.map(({ Name, Properties }) => stateId(Name, Properties)), blocks.data, 4096, 4),
    biomes: expand(biomes.palette, biomes.data, 64, 1),
    sky: SkyLight,
    block: BlockLight
  }]))
}

function storedBlock (world, [x, y, z]) {
  return describe(readChunk(world, 'overworld', x >> 4, z >> 4).get(y >> 4).states[(y & 15) << 8 | (z & 15) << 4 | x & 15])
}

/** Checks each block and biome in a player's view against a world folder. Returns the names of the blocks. */
function assertViewIsStored (player, world, dimension, { light = false } = {}) {
  const biomeNames = [...player.registries.entries.get('worldgen/biome').keys()]
  const ids = new Set()
  for (const key of player.square()) {
    const chunk = player.view.chunks.get(key)
    const stored = readChunk(world, dimension, chunk.packet.x, chunk.packet.z)
    chunk.sections.forEach((seen, n) => {
      const y = player.world.min_y / 16 + n
      const section = stored.get(y)
      const same = (what, sent, kept) => {
        const i = kept.findIndex((value, i) => value !== sent[i])
        if (i >= 0) assert.fail(`chunk ${key}, section ${y}: ${what} ${i} is ${sent[i]}, and ${kept[i]} is stored`)
      }
      same('block', seen.states, section.states)
      same('biome', Array.from(seen.biomes, id => `minecraft:${biomeNames[id]}`), section.biomes)
      seen.states.forEach(id => ids.add(id))
      for (const kind of light ? ['sky', 'block'] : []) {
        const sent = chunk.light(kind, n)
        const isOpenSky = sent === undefined && kind === 'sky' && player.world.has_skylight
        const kept = section[kind]?.map(byte => byte & 255) ?? Array(2048).fill(0)
        same(`${kind} light byte`, Array.isArray(sent) ? sent : Array(2048).fill(isOpenSky ? 255 : 0), kept)
      }
    })
  }
  return new Set([...ids].map(id => describe(id).name))
}

const strings = values => nbt.list(nbt.string(values))
const compounds = values => nbt.list(nbt.comp(values))

/** A chunk of stone up to y=63, with up to 15 `blocks` on it: `{ x, name, properties, entity }` along z=8. */
function chunkTag ({ x: chunkX, dataVersion, blocks }) {
  const entry = ({ name, properties = {} }) => ({
    Name: nbt.string(name),
    Properties: nbt.comp(Object.fromEntries(Object.entries(properties).map(([key, value]) => [key, nbt.string(value)])))
  })
  // At 4 bits for each block, a long is a row along x.
  const rows = Array.from({ length: 256 }, () => [0, 0])
  blocks.forEach(({ x }, i) => { rows[8][x < 8 ? 1 : 0] |= i + 1 << (x & 7) * 4 })
  const states = y => y === 4
    ? { palette: compounds([{ name: 'minecraft:air' }, ...blocks].map(entry)), data: nbt.longArray(rows) }
    : { palette: compounds([entry({ name: y < 4 ? 'minecraft:stone' : 'minecraft:air' })]) }
  const section = y => ({ Y: nbt.byte(y), block_states: nbt.comp(states(y)), biomes: nbt.comp({ palette: strings(['minecraft:desert']) }) })
  const blockEntity = ({ x, entity }) => ({ x: nbt.int(chunkX * 16 + x), y: nbt.int(64), z: nbt.int(8), ...entity })
  return nbt.comp({
    DataVersion: nbt.int(dataVersion),
    xPos: nbt.int(chunkX),
    yPos: nbt.int(-4),
    zPos: nbt.int(0),
    Status: nbt.string('minecraft:full'),
    sections: compounds(Array.from({ length: 24 }, (_, i) => section(i - 4))),
    block_entities: compounds(blocks.filter(block => block.entity).map(blockEntity))
  }, '')
}

/** Writes a world of Minecraft's whose chunks lie along z=0, from x=0 to 31. */
function writeWorld (world, chunks) {
  const file = Buffer.alloc((2 + chunks.length) * SECTOR)
  chunks.forEach((chunk, i) => {
    const bytes = zlib.deflateSync(nbt.writeUncompressed(chunkTag(chunk)))
    const start = (2 + i) * SECTOR
    assert.ok(bytes.length + 5 <= SECTOR)
    file.writeUInt32BE(2 + i << 8 | 1, headerOffset(chunk.x, 0))
    file.writeUInt32BE(bytes.length + 1, start)
    file[start + 4] = ZLIB
    bytes.copy(file, start + 5)
  })
  fs.mkdirSync(path.join(world, 'region'), { recursive: true })
  fs.writeFileSync(path.join(world, 'region', 'r.0.0.mca'), file)
}

module.exports = { readChunk, storedBlock, assertViewIsStored, writeWorld, strings, compounds }
