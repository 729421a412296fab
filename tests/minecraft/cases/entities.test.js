// What a player sees of others and of the living world, and how its own moves are checked.
const { test, assert, SPAWN } = require('../harness')

const [FLAGS, POSE, SKIN_LAYERS] = [0, 6, 17]
const [SNEAKING, SPRINTING] = [2, 8]
const [STANDING, CROUCHING] = [0, 5]

const act = (player, actionId) => player.send('entity_action', { entityId: player.id, actionId, jumpBoost: 0 })
const faces = (angle, wanted) => Math.cos((angle - wanted) * Math.PI / 180) > 0.999

test('sneaking, sprinting, swings and held items are seen, by latecomers too', async env => {
  const server = await env.serve()
  const [alice, bob] = await server.joinAll('alice', 'bob')
  const shows = (watcher, what, holds) => watcher.until(`alice ${what}`, () => watcher.entity('alice')?.metadata && holds(watcher.entity('alice')))
  act(alice, 'start_sneaking')
  alice.hold('diamond_sword', 3)
  alice.face('west')
  await alice.settle()
  for (const watcher of [bob, await server.join('carol')]) {
    await shows(watcher, 'to sneak', ({ metadata }) => metadata[FLAGS] & SNEAKING && metadata[POSE] === CROUCHING)
    await shows(watcher, 'to hold a sword', ({ held }) => held === 'diamond_sword')
    await shows(watcher, 'to face west', ({ yaw, head }) => faces(yaw, 90) && faces(head, 90))
    await shows(watcher, 'to have skin layers', ({ metadata }) => metadata[SKIN_LAYERS] === 127)
  }

  act(alice, 'stop_sneaking')
  act(alice, 'start_sprinting')
  alice.send('held_item_slot', { slotId: 4 })
  await shows(bob, 'to sprint with an empty hand', ({ metadata, held }) => metadata[FLAGS] === SPRINTING && metadata[POSE] === STANDING && !held)
  alice.send('arm_animation', { hand: 0 })
  await bob.until('a swing', () => bob.received('animation').length)
  assert.deepEqual(bob.received('animation').map(({ entityId, animation }) => [bob.entities.get(entityId).uuid, animation]), [[alice.uuid, 0]])
  await alice.settle()
  assert.deepEqual(alice.received('animation'), [])
})

test('the list has all who are online, and only those in view are shown', async env => {
  const server = await env.serve()
  const [alice, bob] = await server.joinAll('alice', 'bob')
  await alice.meets('bob')
  await server.teleport(bob, [500.5, 64, 0.5])
  await alice.until('bob to be out of sight', () => !alice.entity('bob'))
  assert.ok(alice.profile('bob').listed)
  const carol = await server.join('carol')
  await carol.until('everyone in the list', () => ['alice', 'bob', 'carol'].every(name => carol.profile(name)?.listed))
  await server.setGameMode(bob, 'spectator')
  await carol.until('bob\'s game mode in the list', () => carol.profile('bob').gameMode === 'spectator')
  bob.close()
  await carol.until('bob to leave the list', () => !carol.profile('bob'))
})

test('scripted players are listed and seen moving, even with a name too long for the game', async env => {
  const server = await env.serve({
    'players.scout.path': Array.from({ length: 200 }, (_, i) => ({ at: `${2 * i}s`, x: i % 2 * 8, z: 5 })),
    'players.a_name_of_well_over_sixteen_letters.path': [{ at: '0s', x: 3, z: -3 }]
  })
  const alice = await server.join('alice')
  await alice.meets('scout')
  assert.ok(alice.profile('scout').listed)
  await alice.until('scout to walk east', () => alice.entity('scout').x > 6)
  await alice.until('scout to walk west', () => alice.entity('scout').x < 2)
  assert.equal(alice.entity('scout').y, 64)
  await alice.until('both scripted players', () => alice.entitiesOf('player').length === 2)
})

test('mobs are pigs that walk on the ground', async env => {
  const server = await env.serve({ events: [{ do: 'spawn', pos: [4, 4], count: 5 }] })
  const alice = await server.join('alice')
  await alice.until('five pigs', () => alice.entitiesOf('pig').length === 5)
  const pigs = alice.entitiesOf('pig').map(pig => ({ pig, from: { ...pig } }))
  await alice.until('a pig to walk', () => pigs.some(({ pig, from }) => Math.hypot(pig.x - from.x, pig.z - from.z) > 1))
  assert.deepEqual(pigs.map(({ pig }) => pig.y), Array(5).fill(64))
})

test('sand falls when its support is broken', async env => {
  const server = await env.serve()
  const [alice, bob] = await server.joinAll('alice', 'bob')
  await alice.put('stone', [2, 64, 0])
  await alice.put('sand', [2, 65, 0])
  await bob.sees([2, 65, 0], 'sand')
  await alice.dig([2, 64, 0])
  for (const player of [alice, bob]) {
    await player.sees([2, 64, 0], 'sand')
    await player.sees([2, 65, 0], 'air')
  }
})

test('a bucket pours water that flows, and takes it back', async env => {
  const server = await env.serve()
  const [alice, bob] = await server.joinAll('alice', 'bob')
  alice.hold('water_bucket')
  // The game sends both packets for one click.
  await alice.click([2, 63, 0])
  await alice.useItem([2.5, 64, 0.5])
  alice.has([2, 64, 0], 'water[level=0]')
  await bob.sees([5, 64, 0], 'water[level=3]')
  alice.hold('bucket')
  await alice.useItem([2.5, 64.5, 0.5])
  await bob.sees([2, 64, 0], 'air')
  await bob.sees([5, 64, 0], 'air')
})

test('time and weather reach everyone, latecomers too', async env => {
  const server = await env.serve()
  const alice = await server.join('alice')
  const isAbout = (player, time) => player.until(() => `the time ${time}, not ${player.view.time}`, () => player.view.time >= time && player.view.time < time + 1000)
  const hasWeather = (player, rain, thunder) => player.until(`rain ${rain} and thunder ${thunder}`, () => player.view.rain === rain && player.view.thunder === thunder)
  for (const [command, time] of [['set noon', 6000], ['set day', 1000], ['set night', 13000], ['set 3000', 3000], ['add 5000', 8000], ['set midnight', 18000]]) {
    server.type(`time ${command}`)
    await isAbout(alice, time)
  }
  await server.type('time query', /\b18\d\d\d\b/)
  server.type('weather rain')
  await hasWeather(alice, 1, 0)
  server.type('weather thunder')
  await hasWeather(alice, 1, 1)
  const bob = await server.join('bob')
  await Promise.all([hasWeather(bob, 1, 1), isAbout(bob, 18000)])
  server.type('weather clear')
  await Promise.all([hasWeather(alice, 0, 0), hasWeather(bob, 0, 0)])
})

test('a leap is undone and never shown, and so is a speed beyond flying', async env => {
  const server = await env.serve()
  const [alice, bob] = await server.joinAll('alice', 'bob')
  await bob.meets('alice')
  const since = bob.log.length
  alice.move({ x: 15.5 })
  await alice.arrives(SPAWN)
  await alice.settle()
  await bob.settle()
  assert.deepEqual([...bob.received('entity_teleport', since).filter(({ x }) => x !== 0.5), ...bob.received('entity_destroy', since)], [])
  assert.equal(await alice.walk([0.5, 64, 900], 9), false)
})

test('in adventure mode a wall stops a player, and in spectator mode it does not', async env => {
  const server = await env.serve({ 'minecraft.game_mode': 'adventure', events: [{ do: 'fill', from: [2, 64, -3], to: [2, 66, 3], block: 'stone' }] })
  const alice = await server.join('alice')
  assert.equal(alice.view.gameMode, 'adventure')
  assert.equal(alice.view.abilities & 12, 0)
  await alice.sees([2, 64, 0], 'stone')
  assert.ok(await alice.walk([1.7, 64, 0.5]))
  await alice.settle()
  assert.equal(alice.received('position').length, 1, 'touching the wall is allowed')
  alice.move({ x: 3.4 })
  await alice.until('to be put back', () => alice.at.x < 2)

  await server.setGameMode(alice, 'spectator')
  const bob = await server.join('bob')
  assert.ok(await alice.walk([4.5, 64, 0.5]))
  await server.setGameMode(alice, 'adventure')
  await bob.seesAt('alice', [4.5, 64, 0.5])
})
