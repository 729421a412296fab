// Writes the tables beside this file, and the gateway's, from the npm package minecraft-data (MIT).
// Usage: npm install minecraft-data@3.119.0 && node actors/data/extract.cjs
'use strict'
const fs = require('fs')
const path = require('path')
const data = require('minecraft-data')('1.21.1')

const credit = '# Minecraft Java 1.21.1, from minecraft-data by PrismarineJS (MIT). Written by extract.cjs.'
const write = (name, lines) =>
  fs.writeFileSync(path.join(__dirname, name), [credit, ...lines, ''].join('\n'))
const property = state => `${state.name}=${(state.values ?? ['true', 'false']).join(',')}`

write('blocks.tsv', [
  '# name, index of the default state, solid, opacity, light, properties (the last varies fastest)',
  ...data.blocksArray.map(block => [
    block.name,
    block.defaultState - block.minStateId,
    Number(block.boundingBox === 'block'),
    block.filterLight,
    block.emitLight,
    ...block.states.map(property)
  ].join('\t'))
])
write('biomes.txt', data.biomesArray.map(biome => biome.name))

// Many states share a shape, so shapes are listed once, and each block lists its states' shapes.
const { blocks, shapes } = data.blockCollisionShapes
const lines = new Map()
const line = id => {
  const text = shapes[id].map(box => box.map(edge => edge * 32).join(',')).join(' ')
  if (!lines.has(text)) lines.set(text, lines.size)
  return lines.get(text)
}
const ofBlocks = data.blocksArray.map(block => {
  const own = [blocks[block.name]].flat().map(line)
  return `${block.name}\t${(new Set(own).size === 1 ? [own[0]] : own).join(',')}`
})
write('shapes.txt', [
  '# One collision shape a line: boxes of lowest and highest x, y and z, in 32nds of a block',
  ...[...lines.keys()].map(text => text || '-')
])
write('collisions.tsv', [
  '# name, and the shape of each state or of all, as its place in shapes.txt',
  ...ofBlocks
])

// The gateway's tables.
const forGateway = (name, lines) => write(`../../src/net/minecraft/tables/${name}`, lines)
forGateway('items.txt', data.itemsArray.map(item => item.name))
forGateway('entities.txt', data.entitiesArray.map(entity => entity.name))

// NBT as serde spells the crate's `Tag`.
function tag ({ type, value }) {
  const variant = type[0].toUpperCase() + type.slice(1)
  if (type === 'list') return { List: value.value.map(item => tag({ type: value.type, value: item })) }
  if (type === 'long') return { Long: value[0] * 2 ** 32 + (value[1] >>> 0) }
  if (type !== 'compound') return { [variant]: value }
  return { Compound: Object.fromEntries(Object.entries(value).map(([key, field]) => [key, tag(field)])) }
}
// Enchantments name tags of items, which minecraft-data does not have.
const registries = Object.entries(data.loginPacket.dimensionCodec).filter(([id]) => id !== 'minecraft:enchantment')
forGateway('registries.tsv', [
  '# registry, entry, value',
  ...registries.flatMap(([id, { entries }]) => entries.map(({ key, value }) => `${id}\t${key}\t${JSON.stringify(tag(value))}`))
])

// minecraft-data has no tags. These are those that a client's own guesses depend on.
const blocksWhere = holds => data.blocksArray.filter(holds).map(block => block.id).join(' ')
const named = pattern => blocksWhere(block => pattern.test(block.name))
forGateway('block_tags.tsv', [
  '# tag, and the numbers of its blocks',
  ...Object.entries({
    climbable: named(/^(ladder|vine|scaffolding|(weeping|twisting|cave)_vines(_plant)?)$/),
    dirt: named(/^((coarse_|rooted_)?dirt|grass_block|podzol|mycelium|moss_block|mud|muddy_mangrove_roots)$/),
    sand: named(/^(red_|suspicious_)?sand$/),
    fences: named(/_fence$/),
    wooden_fences: named(/(?<!nether_brick)_fence$/),
    walls: named(/_wall$/),
    leaves: named(/_leaves$/),
    ...Object.fromEntries(['axe', 'hoe', 'pickaxe', 'shovel'].map(tool => [
      `mineable/${tool}`,
      blocksWhere(({ material }) => material.includes(`mineable/${tool}`) || (tool === 'pickaxe' && material.startsWith('incorrect_for')))
    ]))
  }).map(row => row.join('\t'))
])
forGateway('fragile_blocks.txt', [
  '# Blocks that break at the first touch',
  ...data.blocksArray.filter(block => block.hardness === 0).map(block => block.name)
])
