// The report, the metrics, recording, and the gateway in other commands.
const fs = require('fs')
const { test, assert, until } = require('../harness')

test('the metrics and the report count players, refusals, drops and bytes', async env => {
  const server = await env.serve({}, ['--dashboard', 0])
  const [, bob, carol] = await server.joinAll('alice', 'bob', 'carol')
  await server.refusal('no spaces')
  await server.leave(bob)
  carol.move({ x: NaN })
  await carol.kicked()
  await server.join('dave')
  for (const [name, value] of Object.entries({ players: 2, joined_total: 4, refused_total: 1, dropped_total: 1 })) {
    await until(`minecraft_${name} to be ${value}`, async () => await server.metric(`minecraft_${name}`) === value)
  }
  const received = () => [...server.players.map(player => player.link), ...server.links].reduce((sum, link) => sum + link.socket.bytesRead, 0)
  await until('the bytes to be counted', async () => await server.metric('minecraft_sent_bytes_total') > 0.9 * received())
  assert.ok(await server.metric('minecraft_busy_seconds_total') > 0)

  const { minecraft: { joined, peak, refused, dropped, bytes }, clock } = await server.stop()
  assert.deepEqual({ joined, peak, refused, dropped }, { joined: 4, peak: 3, refused: 1, dropped: 1 })
  assert.ok(Math.abs(bytes / received() - 1) < 0.1, `${bytes} bytes are reported, and ${received()} came`)
  assert.equal(clock, 'realtime')
})

test('a recording of real players replays to where they ended', async env => {
  const log = env.path('moves.csv')
  const server = await env.serve({ 'players.scout.path': [{ at: '0s', x: 5, z: 5 }], 'dimensions.nether.generator': 'flat' }, ['--record', log])
  const [alice, bob] = await server.joinAll('alice', 'bob')
  await server.sendTo(bob, 'nether')
  await alice.walk([10.5, 64, -4.5])
  await until('her last place in the log', () => /,alice,overworld,10\.50*,[^,]+,-4\.50*\n/.test(fs.readFileSync(log, 'utf8')))
  await server.stop()

  const [header, ...rows] = fs.readFileSync(log, 'utf8').trim().split('\n').map(line => line.split(','))
  assert.deepEqual(header, ['time', 'player', 'world', 'x', 'y', 'z'])
  assert.ok(rows.some(([, player, , x]) => player === 'alice' && x > 1 && x < 10), 'the way is recorded too')
  const { players } = await env.chunkloom('replay', log, '--set', 'regions_only=true')
  assert.deepEqual(Object.keys(players).sort(), ['alice', 'bob'])
  assert.deepEqual([players.alice.dimension, players.alice.x, players.alice.z], ['overworld', 10.5, -4.5])
  assert.equal(players.bob.dimension, 'nether')
})

test('run --minecraft goes in real time, and lets players in', async env => {
  const server = await env.start(['run', env.scenario({ duration: '1h', 'players.scout.path': [{ at: '0s', x: 5, z: 5 }] })])
  const alice = await server.join('alice')
  await alice.meets('scout')
  const report = await server.stop()
  assert.deepEqual([report.clock, report.run.interrupted, report.minecraft.joined], ['realtime', true, 1])
})

test('run --minecraft ends with its scenario', async env => {
  const server = await env.start(['run', env.scenario({ duration: '1s' })])
  const { run, minecraft } = JSON.parse(await server.ends())
  assert.deepEqual([run.interrupted, minecraft.joined], [false, 0])
})

test('replay --minecraft lets a player watch the log', async env => {
  const log = env.path('moves.csv')
  const rows = Array.from({ length: 300 }, (_, i) => `${2 * i},ghost,overworld,${i % 2 * 8},64,3`)
  fs.writeFileSync(log, ['seconds,player,world,x,y,z', ...rows, ''].join('\n'))
  const settings = ['dimensions.overworld.generator=flat', 'world.view_distance=2', 'minecraft.spawn=[0,0]']
  const server = await env.start(['replay', log, ...settings.flatMap(setting => ['--set', setting])])
  const alice = await server.join('alice')
  await alice.meets('ghost')
  await alice.until('the ghost to walk east', () => alice.entity('ghost').x > 6)
  await alice.until('the ghost to walk west', () => alice.entity('ghost').x < 2)
  assert.equal((await server.stop()).clock, 'realtime')
})
