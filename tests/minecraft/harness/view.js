// What a player's screen would show, kept up to date by one function for each packet.
const nbt = require('prismarine-nbt')
const { readStates, readBiomes } = require('../lib/chunk')
const { data } = require('../lib/link')
const { key } = require('../lib/rules')
const { Reader } = require('../lib/wire')

const GAME_MODES = ['survival', 'creative', 'adventure', 'spectator']
const FIRST_HOTBAR_SLOT = 36

const indexIn = (x, y, z) => (y & 15) << 8 | (z & 15) << 4 | x & 15
const itemName = item => item.itemCount ? data.items[item.itemId].name : null

/** The words of a text component, in its JSON form or its simplified NBT form. */
function plain (text) {
  if (typeof text === 'string') return text
  if (Array.isArray(text)) return text.map(plain).join('')
  return (text.text ?? text[''] ?? text.translate) + plain(text.extra ?? [])
}

class Chunk {
  #sections

  constructor (packet, world) {
    this.packet = packet
    this.world = world
  }

  get sections () {
    const reader = new Reader(this.packet.chunkData)
    this.#sections ??= Array.from({ length: this.world.height / 16 }, () => {
      reader.i16()
      return { states: readStates(reader), biomes: readBiomes(reader, this.world.biomes) }
    })
    return this.#sections
  }

  section (y) { return this.sections[y - this.world.min_y >> 4] }

  /** The light of the nth section as it was sent: an array, 'dark', or undefined if it was left out. */
  light (kind, n) {
    const bits = longs => longs.flatMap(([high, low]) => [low, high]).flatMap(word => Array.from({ length: 32 }, (_, i) => word >>> i & 1))
    const sent = bits(this.packet[`${kind}LightMask`])
    if (sent[n + 1]) return this.packet[`${kind}Light`][sent.slice(0, n + 1).filter(Boolean).length]
    return bits(this.packet[kind === 'sky' ? 'emptySkyLightMask' : 'emptyBlockLightMask'])[n + 1] ? 'dark' : undefined
  }
}

class View {
  chunks = new Map()
  blockEntities = new Map()
  /** The player list, by UUID. */
  profiles = new Map()
  hotbar = Array(9).fill(null)
  heldSlot = 0
  messages = []
  rain = 0
  thunder = 0

  stateAt ([x, y, z]) { return this.chunks.get(key(x >> 4, z >> 4))?.section(y).states[indexIn(x, y, z)] }

  setState ([x, y, z], id) { this.chunks.get(key(x >> 4, z >> 4)).section(y).states[indexIn(x, y, z)] = id }

  setBlockEntity (at, type, tag) { this.blockEntities.set(String(at), { type, data: tag ? nbt.simplify(tag) : {} }) }

  setSlot (slot, item) {
    if (slot - FIRST_HOTBAR_SLOT in this.hotbar) this.hotbar[slot - FIRST_HOTBAR_SLOT] = itemName(item)
  }
}

function enter (view, { worldState }) {
  if (view.dimension !== worldState.name) {
    Object.assign(view, { chunks: new Map(), blockEntities: new Map(), rain: 0, thunder: 0, time: undefined })
  }
  // The game makes a new player, whose inventory is empty until the server sends it again.
  Object.assign(view, { dimension: worldState.name, gameMode: worldState.gamemode, hotbar: Array(9).fill(null), heldSlot: 0 })
}

const updates = {
  login: enter,
  respawn: enter,
  map_chunk (view, packet, client) {
    view.chunks.set(key(packet.x, packet.z), new Chunk(packet, client.world))
    for (const { x, y, z, type, nbtData } of packet.blockEntities) view.setBlockEntity([packet.x * 16 + x, y, packet.z * 16 + z], type, nbtData)
  },
  unload_chunk: (view, { chunkX, chunkZ }) => view.chunks.delete(key(chunkX, chunkZ)),
  block_change: (view, { location: { x, y, z }, type }) => view.setState([x, y, z], type),
  multi_block_change (view, { chunkCoordinates: { x, y, z }, records }) {
    for (const record of records) view.setState([x * 16 + (record >> 8 & 15), y * 16 + (record & 15), z * 16 + (record >> 4 & 15)], record >>> 12)
  },
  tile_entity_data: (view, { location: { x, y, z }, action, nbtData }) => view.setBlockEntity([x, y, z], action, nbtData),

  player_info (view, { action, data: entries }) {
    for (const { uuid, player, gamemode, listed } of entries) {
      if (action.add_player && !view.profiles.has(uuid)) view.profiles.set(uuid, { uuid, ...player })
      if (action.update_game_mode) view.profiles.get(uuid).gameMode = GAME_MODES[gamemode]
      if (action.update_listed) view.profiles.get(uuid).listed = Boolean(listed)
    }
  },
  player_remove: (view, { players }) => players.forEach(uuid => view.profiles.delete(uuid)),
  entity_metadata (view, { entityId, metadata }, client) {
    const owner = entityId === client.id ? view : client.entities.get(entityId)
    owner.metadata = { ...owner.metadata, ...Object.fromEntries(metadata.map(field => [field.key, field.value])) }
  },
  entity_equipment (view, { entityId, equipments }, client) {
    const hand = equipments.find(({ slot }) => slot === 0)
    if (hand && entityId !== client.id) client.entities.get(entityId).held = itemName(hand.item)
  },

  window_items: (view, { items }) => items.forEach((item, slot) => view.setSlot(slot, item)),
  set_slot: (view, { slot, item }) => view.setSlot(slot, item),
  held_item_slot (view, { slot }) { view.heldSlot = slot },
  abilities (view, { flags }) { view.abilities = flags },
  declare_commands (view, tree) { view.commands = tree },
  system_chat: (view, { content }) => view.messages.push(plain(nbt.simplify(content))),
  update_time (view, { time: [, low] }) { view.time = Math.abs(low) % 24000 },
  game_state_change (view, { reason, gameMode: value }) {
    if (reason === 'change_game_mode') view.gameMode = GAME_MODES[value]
    // These two set the level from which the rain fades in or out. Only a later level changes what is seen.
    if (reason === 'start_raining') view.rain = 0
    if (reason === 'stop_raining') view.rain = 1
    if (reason === 'rain_level_change') view.rain = value
    if (reason === 'thunder_level_change') view.thunder = value
  }
}

module.exports = { View, updates, plain, FIRST_HOTBAR_SLOT }
