// The judges' client, with a memory of what it was sent and the actions of a person.
const assert = require('assert/strict')
const nbt = require('prismarine-nbt')
const { Client } = require('../lib/client')
const { data } = require('../lib/link')
const { key } = require('../lib/rules')
const { MOD } = require('../lib/voxy')
const { describe, fits } = require('./blocks')
const { Horizon } = require('./horizon')
const { View, updates, plain, FIRST_HOTBAR_SLOT } = require('./view')
const { until, sleep } = require('./wait')

const FACES = ['down', 'up', 'north', 'south', 'west', 'east']
const YAWS = { south: 0, west: 90, north: 180, east: -90 }
const WALK_PER_TICK = 0.21

const location = ([x, y, z]) => ({ x, y, z })
const isAt = (at, place) => Boolean(at) && Math.hypot(at.x - place[0], at.y - place[1], at.z - place[2]) < 0.01

class Player extends Client {
  view = new View()
  horizon = new Horizon()
  /** Every packet that came, as `{ name, packet }`. */
  log = []
  /** The names of the packets that it keeps back, where the game would send them. */
  withheld = new Set()
  kickReason = null
  expectsKick = false

  /** `login` has handlers that replace the judges' own in the login state. */
  constructor ({ port, name, report, viewDistance, serverViewDistance, knowsPacks = true, voxy = false, withhold = [], chunksPerTick = 64, login = {} }) {
    super({ port, name, report, knowsPacks, voxy })
    Object.assign(this, { login, chunksPerTick, radius: Math.min(viewDistance, serverViewDistance) })
    withhold.forEach(name => this.withheld.add(name))
    const send = this.link.send.bind(this.link)
    this.link.send = (name, packet) => {
      if (this.withheld.has(name)) return
      if (name === 'settings') this.settings = packet = this.settings ? packet : { ...packet, viewDistance }
      send(name, name === 'chunk_batch_received' ? { chunksPerTick: this.chunksPerTick } : packet)
    }
  }

  receive (name, packet) {
    const { state } = this.link
    this.log.push({ name, packet })
    if (name === 'disconnect' || name === 'kick_disconnect') {
      this.kickReason = plain(state === 'login' ? JSON.parse(packet.reason) : nbt.simplify(packet.reason))
      return this.close()
    }
    if (state === 'login' && this.login[name]) return this.login[name](this, packet)
    super.receive(name, packet)
    if (name === 'custom_payload' && packet.channel === `${MOD}:lod_data`) this.horizon.take(packet.data, this.world)
    if (state === 'play') updates[name]?.(this.view, packet, this)
  }

  send (name, packet) { this.link.send(name, packet) }

  /** The packets of one name that came, from a place in the log on. */
  received (name, since = 0) { return this.log.slice(since).filter(entry => entry.name === name).map(entry => entry.packet) }

  /** Waits for a condition, and gives up at once if the connection ends. */
  until (what, holds, ms) {
    const text = () => `${typeof what === 'function' ? what() : what} (${this.name}, last told: ${this.view.messages.at(-1)})`
    return until(text, () => holds() || (this.closed && assert.fail(`lost the connection (${this.kickReason}) waiting for ${text()}`)), ms)
  }

  /** Waits to be refused or dropped, and returns the reason. */
  async kicked () {
    this.expectsKick = true
    await until(`${this.name} to be disconnected`, () => this.closed)
    return this.kickReason ?? assert.fail(`${this.name} was disconnected with no reason`)
  }

  // What it sees.

  get place () { return [this.at.x, this.at.y, this.at.z] }

  /** The keys of the chunks that it should hold. */
  square (radius = this.radius) {
    const steps = Array.from({ length: 2 * radius + 1 }, (_, i) => i - radius)
    return steps.flatMap(dx => steps.map(dz => key(Math.floor(this.at.x / 16) + dx, Math.floor(this.at.z / 16) + dz)))
  }

  /** Waits until the loading screen is gone and the whole view is there. */
  loaded () {
    const missing = () => this.square().filter(chunk => !this.chunks.has(chunk))
    return this.until(() => this.waitingFor() ?? `the chunks ${missing().join(' ')}`, () => !this.waitingFor() && missing().length === 0)
  }

  async arrives (place) {
    await this.until(() => `a move to ${place}, from ${JSON.stringify(this.at)}`, () => isAt(this.at, place))
    await this.loaded()
  }

  block (at) {
    const id = this.view.stateAt(at)
    return id === undefined ? undefined : describe(id)
  }

  has (at, pattern) { assert.ok(fits(this.block(at), pattern), `${this.name} has ${JSON.stringify(this.block(at))} at ${at}, not ${pattern}`) }

  sees (at, pattern) { return this.until(() => `${pattern} at ${at}, which is ${JSON.stringify(this.block(at))}`, () => fits(this.block(at), pattern)) }

  /** The lines on the front of a sign. The game reads each as JSON. */
  signText (at) { return this.view.blockEntities.get(String(at))?.data.front_text?.messages.map(line => plain(JSON.parse(line))) }

  profile (name) { return [...this.view.profiles.values()].find(profile => profile.name === name) }

  /** The entity of the player with that name, if it is in sight. */
  entity (name) { return [...this.entities.values()].find(({ uuid }) => this.players.get(uuid) === name) }

  entitiesOf (type) { return [...this.entities.values()].filter(entity => entity.type === data.entitiesByName[type].id) }

  meets (name) { return this.until(`${name} to appear`, () => this.entity(name)) }

  seesAt (name, place) { return this.until(() => `${name} at ${place}, not ${JSON.stringify(this.entity(name))}`, () => isAt(this.entity(name), place)) }

  hears (pattern, since = 0) { return this.until(`a message like ${pattern}`, () => this.view.messages.slice(since).find(text => pattern.test(text))) }

  // What it does.

  move (changes) { this.send('position_look', { ...Object.assign(this.at, changes), onGround: true }) }

  face (direction, pitch = 0) { this.move({ yaw: YAWS[direction], pitch }) }

  /** Goes in a straight line, a step each tick. Returns false if the server put it back. */
  async walk (target, blocksPerTick = WALK_PER_TICK) {
    const { at, place: start } = this
    const steps = Math.ceil(Math.hypot(...target.map((value, i) => value - start[i])) / blocksPerTick)
    for (let step = 1; step <= steps && this.at === at; step++) {
      this.move(location(start.map((value, i) => value + (target[i] - value) * step / steps)))
      await sleep(50)
    }
    return this.at === at
  }

  /** Takes an item from the creative inventory into a slot of the hotbar, and selects it. Null empties the hand. */
  hold (name, slot = 0) {
    const item = { itemCount: name ? 1 : 0, itemId: data.itemsByName[name]?.id, addedComponentCount: 0, removedComponentCount: 0, components: [], removeComponents: [] }
    this.send('set_creative_slot', { slot: FIRST_HOTBAR_SLOT + slot, item })
    this.send('held_item_slot', { slotId: slot })
  }

  async act (name, fields) {
    const sequence = ++this.sequence
    this.send(name, { ...fields, sequence })
    await this.until(`${name} to be acknowledged`, () => this.acked >= sequence)
  }

  dig (at) { return this.act('block_dig', { status: 0, location: location(at), face: 1 }) }

  /** Right-clicks the middle of a block's face, or on a side face the point at `height`. */
  click (at, face = 'up', height = 0.5) {
    const along = (low, high, otherwise) => face === low ? 0 : face === high ? 1 : otherwise
    const cursor = { cursorX: along('west', 'east', 0.5), cursorY: along('down', 'up', height), cursorZ: along('north', 'south', 0.5) }
    return this.act('block_place', { hand: 0, location: location(at), direction: FACES.indexOf(face), ...cursor, insideBlock: false })
  }

  /** Puts an item at a place, by clicking the top of the block under it. */
  put (item, [x, y, z]) {
    this.hold(item)
    return this.click([x, y - 1, z])
  }

  /** Looks at a point and uses the held item. */
  useItem ([x, y, z]) {
    const [dx, dy, dz] = [x - this.at.x, y - this.at.y - 1.62, z - this.at.z]
    this.move({ yaw: -Math.atan2(dx, dz) * 180 / Math.PI, pitch: -Math.atan2(dy, Math.hypot(dx, dz)) * 180 / Math.PI })
    return this.act('use_item', { hand: 0, rotation: { x: this.at.yaw, y: this.at.pitch } })
  }

  /** Returns once the server has dealt with all that was sent before, by digging the air above the player. */
  settle () { return this.dig([Math.floor(this.at.x), Math.floor(this.at.y) + 2, Math.floor(this.at.z)]) }

  say (message) { this.send('chat_message', { message, timestamp: 0n, salt: 0n, offset: 0, acknowledged: Buffer.alloc(3) }) }

  /** Sends a command. With a pattern, waits for an answer like it, and returns that. */
  async command (command, pattern) {
    const since = this.view.messages.length
    this.send('chat_command', { command })
    return pattern && this.hears(pattern, since)
  }
}

module.exports = { Player, location }
