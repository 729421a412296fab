// Reads a world's overworld with the PrismarineJS packages, as a second opinion on our files.
// Usage: node read.cjs WORLD [X,Z]...    It may pad the files that it opens, so give it a copy.
'use strict'
const fs = require('fs')
const path = require('path')
const nbt = require('prismarine-nbt')
const registry = require('prismarine-registry')('1.21.1')
const Anvil = require('prismarine-provider-anvil').Anvil('1.21.1')

const nameAt = (chunk, x, y, z) =>
  registry.blocksByStateId[chunk.getBlockStateId({ x: x & 15, y, z: z & 15 })].name

async function topBlock (anvil, x, z) {
  const chunk = await anvil.load(x >> 4, z >> 4)
  for (let y = 319; chunk && y >= -64; y--) {
    const name = nameAt(chunk, x, y, z)
    if (!/(^|_)air$/.test(name)) return { x, z, y, block: `minecraft:${name}` }
  }
  return { x, z, y: null, block: null }
}

async function countChunks (anvil, folder) {
  let chunks = 0
  for (const file of fs.readdirSync(folder)) {
    const [, fileX, fileZ] = file.split('.').map(Number)
    for (let slot = 0; slot < 1024; slot++) {
      if (await anvil.load(fileX * 32 + slot % 32, fileZ * 32 + (slot >> 5))) chunks++
    }
  }
  return chunks
}

async function main (world, ...places) {
  const folder = path.join(world, 'region')
  const anvil = new Anvil(folder)
  const chunks = await countChunks(anvil, folder)
  const columns = []
  for (const place of places) columns.push(await topBlock(anvil, ...place.split(',').map(Number)))
  const { parsed } = await nbt.parse(fs.readFileSync(path.join(world, 'level.dat')))
  const level = nbt.simplify(parsed).Data
  const ground = await topBlock(anvil, level.SpawnX, level.SpawnZ)
  await anvil.close()
  console.log(JSON.stringify({
    chunks,
    columns,
    seed: String(level.WorldGenSettings.seed),
    time: String(level.Time),
    spawn_is_open: ground.y === level.SpawnY - 1 && !/water|leaves/.test(ground.block)
  }))
}

main(...process.argv.slice(2)).catch(error => {
  console.error(error)
  process.exit(1)
})
