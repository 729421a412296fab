// Which chunks are sent, in what order, and how fast.
const { test, assert, sleep } = require('../harness')

const held = player => [...player.chunks.keys()].sort()
const ring = ({ x, z }) => Math.max(Math.abs(x), Math.abs(z))

test('the first batch is small, and nothing follows until it is acknowledged', async env => {
  const server = await env.serve({ 'world.view_distance': 5 })
  const alice = server.connect('alice', { withhold: ['chunk_batch_received'] })
  // Once bob has them all, only the missing answer can hold alice's back.
  await server.join('bob')
  await alice.until('a batch', () => alice.received('chunk_batch_finished').length)
  await sleep(500)
  assert.equal(alice.received('chunk_batch_start').length, 1)
  assert.ok(alice.chunkCount >= 1 && alice.chunkCount <= 49, `${alice.chunkCount} chunks came`)
  alice.withheld.clear()
  alice.send('chunk_batch_received')
  await alice.loaded()
  assert.equal(alice.chunkCount, 121)
})

test('chunks come nearest first, in batches of the size that the client asks for', async env => {
  const server = await env.serve({ 'world.view_distance': 5 })
  await server.join('early')
  const alice = await server.join('alice', { chunksPerTick: 3 })
  const chunks = alice.received('map_chunk')
  // Nearest may be by rings or as the crow flies. No chunk may come after one that is further by both.
  const isNearer = (a, b) => ring(a) < ring(b) && Math.hypot(a.x, a.z) < Math.hypot(b.x, b.z)
  const late = chunks.filter((chunk, i) => chunks.slice(0, i).some(earlier => isNearer(chunk, earlier)))
  assert.deepEqual(late.map(({ x, z }) => [x, z]), [])
  const [, ...sizes] = alice.received('chunk_batch_finished').map(packet => packet.batchSize)
  assert.ok(sizes.length > 0 && sizes.every(size => size <= 3), `the later batches held ${sizes}`)
})

test('the view is the smaller of the client\'s and the server\'s, and follows the client\'s settings', async env => {
  const server = await env.serve({ 'world.view_distance': 4 })
  const far = await server.join('far', { viewDistance: 32 })
  const near = await server.join('near', { viewDistance: 2 })
  await Promise.all([far.settle(), near.settle()])
  assert.deepEqual(held(far), far.square(4).sort())
  assert.deepEqual(held(near), near.square(2).sort())

  near.send('settings', { ...near.settings, viewDistance: 4 })
  far.send('settings', { ...far.settings, viewDistance: 2 })
  await near.until('a wider view', () => near.chunks.size === 81)
  await far.until('a narrower view', () => far.chunks.size <= 49)
  assert.equal(near.chunkCount, 81)
  assert.ok(far.square(2).every(chunk => far.chunks.has(chunk)))
})

test('chunks are unloaded one ring beyond the view, so pacing at a border sends none twice', async env => {
  const server = await env.serve()
  const alice = await server.join('alice')
  for (const x of [-0.5, 0.5, -0.5, 0.5]) {
    assert.ok(await alice.walk([x, 64, 0.5]))
    await alice.until('the centre to follow', () => alice.centre.x === Math.floor(x / 16))
    await alice.loaded()
  }
  assert.equal(alice.chunkCount, 30)
  assert.deepEqual(alice.received('unload_chunk'), [])

  assert.ok(await alice.walk([16.5, 64, 0.5], 0.5))
  await alice.loaded()
  await alice.until('the far chunks to go', () => alice.chunks.size === 30)
  assert.deepEqual(new Set(alice.received('unload_chunk').map(packet => packet.chunkX)), new Set([-3]))
})

test('after a far teleport and back, the client holds only its view, with what changed meanwhile', async env => {
  const server = await env.serve()
  const [alice, bob] = await server.joinAll('alice', 'bob')
  await server.teleport(alice, [-20000.5, 64, 30000.5])
  await alice.until('the old chunks and bob to go', () => alice.chunks.size === 25 && alice.entities.size === 0)
  await bob.put('gold_block', [2, 64, 2])
  await server.teleport(alice, [4.5, 64, 4.5])
  await alice.sees([2, 64, 2], 'gold_block')
  await Promise.all([alice.meets('bob'), bob.seesAt('alice', [4.5, 64, 4.5])])
})

test('a player who falls while the ground is on its way is put back on it', async env => {
  const server = await env.serve()
  const [alice, bob] = await server.joinAll('alice', 'bob')
  const place = [900.5, 64, 0.5]
  alice.withheld.add('chunk_batch_received')
  const since = alice.log.length
  server.type(`tp alice ${place.join(' ')}`)
  await alice.until('the teleport', () => alice.at.x === place[0])
  alice.move({ y: 63.2 })
  await alice.until('a batch', () => alice.received('chunk_batch_finished', since).length)
  alice.withheld.clear()
  alice.received('chunk_batch_finished', since).forEach(() => alice.send('chunk_batch_received'))
  await alice.arrives(place)
  await server.teleport(bob, [902.5, 64, 0.5])
  await bob.seesAt('alice', place)
})
