// Block states by id, and by name and properties. The tables are minecraft-data's.
const assert = require('assert/strict')
const { data } = require('../lib/link')

const valuesOf = property => property.type === 'bool' ? ['true', 'false'] : property.values

/** A state as `{ name, ...properties }`, with every value a string. */
function describe (id) {
  const block = data.blocksByStateId[id]
  const state = { name: block.name }
  let rest = id - block.minStateId
  for (const property of block.states.toReversed()) {
    state[property.name] = valuesOf(property)[rest % property.num_values]
    rest = Math.floor(rest / property.num_values)
  }
  return state
}

/** The id of a state. A property that is not given has its default. */
function stateId (name, properties = {}) {
  const block = data.blocksByName[name.replace('minecraft:', '')]
  assert.ok(block, `${name} is not a block`)
  const wanted = { ...describe(block.defaultState), ...properties }
  let offset = 0
  for (const property of block.states) {
    const index = valuesOf(property).indexOf(wanted[property.name])
    assert.ok(index >= 0, `${name} has no ${property.name}=${wanted[property.name]}`)
    offset = offset * property.num_values + index
  }
  return block.minStateId + offset
}

/** Whether a state fits a pattern such as `oak_log[axis=x]`. A property that is left out may be anything. */
function fits (state, pattern) {
  const [name, ...pairs] = pattern.split(/[[,\]]/).filter(Boolean)
  return state?.name === name && pairs.map(pair => pair.split('=')).every(([key, value]) => state[key] === value)
}

const isSolid = state => data.blocksByName[state.name].boundingBox === 'block'

module.exports = { describe, stateId, fits, isSolid }
