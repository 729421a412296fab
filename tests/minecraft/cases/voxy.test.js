// Distant terrain for clients that have Voxy World Gen V2.
const path = require('path')
const { test, assert, sleep, LONG_MS } = require('../harness')
const { readChunk, writeWorld } = require('../harness/anvil')
const { describe, stateId } = require('../harness/blocks')
const { disc } = require('../harness/horizon')
const { key } = require('../lib/rules')

const RADIUS = 8
const NEAR = { 'generation.radius': RADIUS }
const CASES = path.join(__dirname, '../../data/cases')
const EARTH = { generator: 'earth', source: path.join(CASES, 'ascii-grid/hill.asc'), origin: { lat: 46.75, lon: 7.25 }, metres_per_block: 10 }

/** Waits for all of a disc. The payloads of one chunk come together, so its first stands for all. */
async function whole (player, chunks) {
  const missing = () => chunks.filter(chunk => !player.horizon.chunks.has(key(...chunk)))
  await player.until(() => `the distant chunks ${missing().slice(0, 5).join(' ')}`, () => missing().length === 0, LONG_MS)
  await player.settle()
}

function assertHorizonIsStored (player, chunks, world, dimension) {
  const biomeNames = [...player.registries.entries.get('worldgen/biome').keys()]
  for (const [x, z] of chunks) {
    for (const [y, stored] of readChunk(world, dimension, x, z)) {
      const sent = player.horizon.chunks.get(key(x, z)).get(y)
      const same = (what, got, kept) => {
        const i = kept.findIndex((value, i) => value !== got[i])
        if (i >= 0) assert.fail(`chunk ${x},${z}, section ${y}: ${what} ${i} is ${got[i]}, and ${kept[i]} is stored`)
      }
      same('block', sent?.states ?? Array(4096).fill(0), stored.states)
      if (!sent) continue
      same('biome', Array.from(sent.biomes, id => `minecraft:${biomeNames[id]}`), stored.biomes)
      for (const kind of ['sky', 'block']) same(`${kind} light byte`, sent[kind], stored[kind]?.map(byte => byte & 255) ?? Array(2048).fill(0))
    }
  }
}

// The reference is made apart from the server, by `pregen`.
for (const [name, overworld, dimension] of [
  ['terrain', { generator: 'terrain' }, 'overworld'],
  ['cities', { generator: 'cities' }, 'overworld'],
  ['earth', EARTH, 'overworld'],
  ['the nether', { generator: 'flat' }, 'nether']
]) {
  test(`the whole disc of ${name} arrives, and equals the world`, async env => {
    const settings = { ...NEAR, seed: 1, 'dimensions.overworld.generator': undefined, 'dimensions.overworld': overworld }
    const reference = env.path('reference')
    await env.chunkloom('pregen', env.scenario(settings), '--world', reference, '--radius', RADIUS, '--dimension', dimension, '--light')
    const server = await env.serve(settings, ['--world', env.path('world')])
    const alice = await server.join('alice', { voxy: true })
    if (dimension !== 'overworld') await server.sendTo(alice, dimension)
    // The view follows in steps of two chunks, and those all end in this batch.
    await server.teleport(alice, [32.5, 250, 32.5])
    await alice.until('a payload of the dimension', () => alice.horizon.dimension === alice.world.name)
    await whole(alice, disc([0, 0], RADIUS))
    assertHorizonIsStored(alice, disc([0, 0], RADIUS), reference, dimension)
  })
}

test('a base arrives as it is stored, also beyond the reach of generation', async env => {
  const base = env.path('base')
  const row = Array.from({ length: 32 }, (_, x) => ({ x, dataVersion: 3955, blocks: [{ x: x & 15, name: 'minecraft:red_wool' }] }))
  writeWorld(base, row)
  const server = await env.serve(NEAR, ['--base', base])
  const alice = await server.join('alice', { voxy: true })
  await whole(alice, [...disc([0, 0], RADIUS), ...row.map(({ x }) => [x, 0])])
  for (const { x } of row) {
    for (const [y, stored] of readChunk(base, 'overworld', x, 0)) {
      assert.deepEqual(Array.from(alice.horizon.chunks.get(key(x, 0)).get(y)?.states ?? Array(4096).fill(0)), stored.states)
    }
  }
  assert.equal(describe(alice.horizon.stateAt([0, 63, -100])).name, 'grass_block')
})

test('a late joiner gets what is stored, nearest first, with generation off', async env => {
  const world = env.path('world')
  await env.chunkloom('pregen', env.scenario({}), '--world', world, '--radius', 24)
  const server = await env.serve({ 'generation.enabled': false }, ['--world', world])
  const alice = await server.join('alice', { voxy: true })
  await whole(alice, disc([0, 0], 24))
  const distances = [...alice.horizon.chunks.keys()].map(chunk => Math.hypot(...chunk.split(',')))
  const mean = values => values.reduce((sum, value) => sum + value) / values.length
  assert.ok(mean(distances.slice(0, 200)) < 10 && mean(distances.slice(-200)) > 20, 'they did not come nearest first')
  assert.equal((await server.stop()).generation.completed, 0)
})

test('an edit far away is sent again, and so is a section that it has emptied', async env => {
  const server = await env.serve(NEAR)
  const [alice, bob] = [await server.join('alice', { voxy: true }), await server.join('bob')]
  await whole(alice, disc([0, 0], RADIUS))
  await server.teleport(bob, [100.5, 64, 0.5])
  const place = [102, 64, 0]
  await bob.put('gold_block', place)
  await alice.until('the gold', () => alice.horizon.stateAt(place) === stateId('gold_block'))
  await bob.dig(place)
  await alice.until('the gold to go', () => alice.horizon.stateAt(place) === 0)
  assert.deepEqual([bob.received('ping'), bob.received('custom_payload').map(({ channel }) => channel)], [[], ['minecraft:brand']])
})

test('generation follows the player, and each change of dimension starts afresh', async env => {
  const server = await env.serve({ ...NEAR, 'dimensions.nether.generator': 'flat' })
  const alice = await server.join('alice', { voxy: true })
  await server.teleport(alice, [8032.5, 64, 32.5])
  await whole(alice, disc([500, 0], RADIUS))
  for (const dimension of ['nether', 'overworld']) {
    await server.sendTo(alice, dimension)
    await server.teleport(alice, [8032.5, 64, 32.5])
    await alice.until('a payload of the dimension', () => alice.horizon.dimension === alice.world.name)
    await whole(alice, disc([500, 0], RADIUS))
  }
})

test('a client that falls behind is sent little more, and plays on', async env => {
  const server = await env.serve({ 'generation.radius': 16, 'minecraft.compression_threshold': -1 })
  const alice = server.connect('alice', { voxy: true })
  const [send, pongs] = [alice.link.send, []]
  // It answers the first ping, and keeps the rest back.
  alice.link.send = (name, packet) => name === 'pong' && pongs.push(packet) > 1 ? null : send(name, packet)
  await alice.loaded()
  await alice.until('two pings with no answer', () => pongs.length >= 3)
  await alice.put('gold_block', [2, 64, 0])
  await sleep(300)
  const bytes = alice.received('custom_payload').reduce((sum, { data }) => sum + data.length, 0)
  assert.ok(bytes < 200_000, `${bytes} bytes were sent`)
  alice.link.send = send
  pongs.slice(1).forEach(pong => send('pong', pong))
  await whole(alice, disc([0, 0], 4))
})

test('with `voxy = false` the mod is not greeted', async env => {
  const server = await env.serve({ 'minecraft.voxy': false })
  const alice = await server.join('alice', { voxy: true })
  await alice.settle()
  assert.deepEqual([alice.voxy.acked, alice.horizon.payloads], [false, 0])
})
