// Writes blocks.tsv and biomes.txt beside this file from the npm package minecraft-data (MIT).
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
