// The judges, run as programs.
const { test, assert } = require('../harness')

const STRICT_RUNS = [
  ['flat', []],
  ['flat', ['--no-packs']],
  ['terrain', []],
  ['terrain', ['--voxy']],
  ['cities', []]
]

test('play.js passes on flat', async env => {
  const server = await env.serve({ 'world.view_distance': 4 })
  assert.equal(await env.judge('play.js', server.port), '11 of 11 steps passed')
})

for (const [generator, flags] of STRICT_RUNS) {
  test(`${['strict.js', ...flags].join(' ')} passes on ${generator}`, async env => {
    const server = await env.serve({ seed: 1, 'dimensions.overworld.generator': generator, 'world.view_distance': 3, 'generation.radius': 16, 'minecraft.spawn': undefined })
    // The judge waits only 3 seconds for some things. This player has the land made before it comes.
    await server.join('early')
    assert.match(await env.judge('strict.js', server.port, 5, ...flags), /^0 faults, [1-9]\d+ chunks/)
  })
}

test('load.js brings more bots from loopback than another address may have, with no compression', async env => {
  const server = await env.serve({ 'minecraft.compression_threshold': -1 })
  const watcher = await server.join('watcher')
  const result = JSON.parse(await env.judge('load.js', server.port, 20, 5))
  assert.equal(result.joined, 20)
  await watcher.until('the bots to leave', () => watcher.players.size === 1 && watcher.entities.size === 0)
  assert.equal(new Set(watcher.received('spawn_entity').map(packet => packet.objectUUID)).size, 20)
  assert.deepEqual(watcher.received('compress'), [])
})
