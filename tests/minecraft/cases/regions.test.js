// Merges, splits and failures never show. Two players build and walk at a site while its region goes through them.
const { test, assert, until, sleep, LONG_MS } = require('../harness')
const { storedBlock } = require('../harness/anvil')

const SHOWING = ['map_chunk', 'unload_chunk', 'respawn', 'position', 'spawn_entity', 'entity_destroy', 'player_remove']
const MATERIALS = ['gold_block', 'iron_block', 'diamond_block']
const PIGS = 3

/** The events that put pigs in a pit, where they cannot walk out of view. */
const pigsAt = (x, z) => [
  { do: 'fill', from: [x + 6, 60, z + 6], to: [x + 9, 63, z + 9], block: 'air' },
  { at: '1t', do: 'spawn', pos: [x + 8, 60, z + 8], count: PIGS }
]

class Site {
  /** The last block that was put at each place. */
  built = new Map()
  edits = 0

  static async settle (server, name, x, z) {
    const players = await server.joinAll(`${name}Builder`, `${name}Walker`)
    for (const player of players) await server.teleport(player, [x + 0.5, 64, z + 0.5])
    const isSettled = player => player.chunks.size === 25 && player.entitiesOf('pig').length === PIGS && player.entitiesOf('player').length === 1
    for (const player of players) await player.until('the other player and the pigs', () => isSettled(player))
    return Object.assign(new Site(), { x, z, players })
  }

  /** Builds and walks without a pause until `isOver()`, and checks that neither player noticed a thing. */
  async work (isOver) {
    const [builder, walker] = this.players
    const marks = this.players.map(player => player.log.length)
    await Promise.all([this.build(builder, walker, isOver), this.pace(walker, isOver)])
    await builder.seesAt(walker.name, walker.place)
    this.players.forEach((player, i) => {
      assert.deepEqual(player.log.slice(marks[i]).map(({ name }) => name).filter(name => SHOWING.includes(name)), [], `${player.name} noticed`)
    })
  }

  async build (builder, watcher, isOver) {
    while (!isOver()) {
      // A row of four blocks, in two chunks.
      const at = [this.x - 2 + this.edits % 4, 64, this.z - 2]
      const block = MATERIALS[this.edits++ % MATERIALS.length]
      await builder.dig(at)
      builder.has(at, 'air')
      await builder.put(block, at)
      builder.has(at, block)
      await watcher.sees(at, block)
      this.built.set(String(at), { at, block })
    }
  }

  async pace (walker, isOver) {
    for (let lap = 0; !isOver(); lap++) {
      assert.ok(await walker.walk([this.x + 0.5 + lap % 2 * 2, 64, this.z + 2.5]), 'the walker was put back')
    }
  }

  assertStored (world) {
    assert.ok(this.built.size > 0)
    for (const { at, block } of this.built.values()) assert.equal(storedBlock(world, at).name, block)
  }
}

/** Has the sites work while `happen` runs, and for a second more. */
async function workThrough (sites, happen) {
  let isOver = false
  const happening = happen().then(() => sleep(1000))
  try {
    await Promise.all([happening.then(() => { isOver = true }), ...sites.map(site => site.work(() => isOver))])
  } finally {
    isOver = true
  }
}

/** Does something, and waits until a counter has risen. */
async function raise (server, counter, cause) {
  const before = await server.metric(counter)
  await cause?.()
  await until(`${counter} to rise`, async () => await sleep(100) || await server.metric(counter) > before, LONG_MS)
}

test('merges and splits do not show, on either side', async env => {
  // The sites are five sections apart, and a player halfway links them. The spawn is far from all three.
  const [west, middle, east, z] = [0, 768, 1408, 4096]
  const world = env.path('world')
  const settings = { 'world.unload_delay': '10t', 'regions.max_dead_fraction': 0.01, events: [...pigsAt(west, z), ...pigsAt(east, z)] }
  const server = await env.serve(settings, ['--world', world, '--dashboard', 0])
  const sites = [await Site.settle(server, 'west', west, z), await Site.settle(server, 'east', east, z)]
  const link = await server.join('link')
  await until('three regions', async () => await server.metric('regions') === 3)

  await workThrough(sites, async () => {
    for (let round = 0; round < 2; round++) {
      await raise(server, 'region_merges_total', () => server.teleport(link, [middle + 0.5, 64, z + 0.5]))
      await until('one region of five', async () => /\b5 players/.test(await link.command('region', /Region/)) || sleep(1000))
      await raise(server, 'region_splits_total', () => server.teleport(link, [0.5, 64, 0.5]))
    }
  })
  const { regions } = await server.stop()
  assert.ok(regions.merges >= 2 && regions.splits >= 2, JSON.stringify(regions))
  sites.forEach(site => site.assertStored(world))
})

test('a failed region does not show', async env => {
  // The later failures are for a machine on which the players are not there in time for the first.
  const panics = ['5s', '20s', '90s'].map(at => ({ at, do: 'panic', pos: [0, 0] }))
  const world = env.path('world')
  const server = await env.serve({ events: [...pigsAt(0, 0), ...panics] }, ['--world', world, '--dashboard', 0])
  const site = await Site.settle(server, 'lone', 0, 0)
  await workThrough([site], () => raise(server, 'region_restarts_total'))
  const { regions } = await server.stop()
  assert.ok(regions.restarts >= 1 && regions.halted === 0, JSON.stringify(regions))
  site.assertStored(world)
})

test('in a region that has halted, players still walk and chat, and an edit is answered but not made', async env => {
  const panics = Array.from({ length: 200 }, (_, i) => ({ at: `${20 + 10 * i}t`, do: 'panic', pos: [0, 0] }))
  const server = await env.serve({ events: panics }, ['--dashboard', 0])
  const [alice, bob] = await server.joinAll('alice', 'bob')
  await until('the region to halt', async () => await sleep(100) || await server.metric('region_halts_total') > 0)
  assert.ok(await alice.walk([1.5, 64, 0.5]))
  await bob.seesAt('alice', [1.5, 64, 0.5])
  alice.say('still here')
  await bob.hears(/^<alice> still here$/)
  await alice.dig([3, 63, 0])
  alice.has([3, 63, 0], 'grass_block')
})
