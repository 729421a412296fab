// What a player sees is what is stored, in our worlds and in Minecraft's, and it outlives a restart.
const nbt = require('prismarine-nbt')
const { test, assert } = require('../harness')
const { assertViewIsStored, writeWorld, strings, compounds } = require('../harness/anvil')
const { data } = require('../lib/link')

const BLOCK_ENTITY_TYPES = { chest: 1, sign: 7, bed: 24 }
const CITIES = { seed: 1, 'dimensions.overworld.generator': 'cities' }
const TERRAIN = { seed: 1, 'dimensions.overworld.generator': 'terrain' }
const DOWNTOWN = [-48, 32]

/** Stores the 5x5 chunks around a block whose x and z are multiples of 16. */
const pregen = (env, settings, world, [x, z], ...flags) =>
  env.chunkloom('pregen', env.scenario(settings), '--world', world, '--rect', [x - 32, z - 32, x + 47, z + 47], ...flags)

for (const [name, settings, dimension, [x, z], expected] of [
  ['terrain', TERRAIN, 'overworld', [0, 0], 'deepslate'],
  ['the nether', TERRAIN, 'nether', [0, 0], 'lava'],
  ['the end', TERRAIN, 'end', [0, 0], 'end_stone'],
  ['a city', CITIES, 'overworld', DOWNTOWN, 'gray_concrete']
]) {
  test(`the view of ${name} equals the stored blocks, biomes and light`, async env => {
    const world = env.path('world')
    await pregen(env, settings, world, [x, z], '--dimension', dimension, '--light')
    const server = await env.serve({ ...settings, 'minecraft.spawn': [x, z] }, ['--world', world])
    const alice = await server.join('alice')
    if (dimension !== 'overworld') await server.sendTo(alice, dimension)
    await server.teleport(alice, [x + 8.5, 200, z + 8.5])
    await server.stop()
    assert.ok(assertViewIsStored(alice, world, dimension, { light: true }).has(expected))
  })
}

test('every chest, bed and sign of a city has the block entity without which it is not drawn', async env => {
  const server = await env.serve({ ...CITIES, 'minecraft.spawn': DOWNTOWN })
  const alice = await server.join('alice')
  const kinds = new Set()
  for (const { packet, sections } of alice.view.chunks.values()) {
    sections.forEach(({ states }, n) => states.forEach((id, i) => {
      const kind = data.blocksByStateId[id].name.match(/^chest$|(?<=_)(bed|sign)$/)?.[0]
      if (!kind) return
      const at = [packet.x * 16 + (i & 15), alice.world.min_y + n * 16 + (i >> 8), packet.z * 16 + (i >> 4 & 15)]
      assert.equal(alice.view.blockEntities.get(String(at))?.type, BLOCK_ENTITY_TYPES[kind], `the ${kind} at ${at}`)
      kinds.add(kind)
    }))
  }
  assert.equal(kinds.size, 3)
})

test('a restart keeps the place, facing, game mode, hotbar and edits', async env => {
  const world = env.path('world')
  const settings = { 'dimensions.nether.generator': 'flat' }
  const first = await env.serve(settings, ['--world', world])
  const [alice, bob] = await first.joinAll('alice', 'bob')
  await alice.dig([-2, 63, -2])
  await alice.put('oak_stairs', [2, 64, -1])
  await alice.put('oak_sign', [2, 64, 2])
  alice.send('update_sign', { location: { x: 2, y: 64, z: 2 }, isFrontText: true, text1: 'Still', text2: 'here', text3: '', text4: '' })
  alice.hold('diamond_sword', 8)
  alice.hold('torch', 4)
  await alice.walk([1.25, 64, 0.75])
  alice.move({ yaw: 135, pitch: -30 })
  await alice.settle()
  await first.setGameMode(alice, 'adventure')
  // One has left before the stop, and one is still there.
  await first.sendTo(bob, 'nether')
  await first.teleport(bob, [-40.5, 80, 7.5])
  await first.leave(bob)
  await first.stop()
  assertViewIsStored(alice, world, 'overworld')

  const second = await env.serve(settings, ['--world', world])
  const [aliceAgain, bobAgain] = await second.joinAll('alice', 'bob')
  assert.deepEqual(aliceAgain.at, { x: 1.25, y: 64, z: 0.75, yaw: 135, pitch: -30 })
  assert.equal(aliceAgain.view.gameMode, 'adventure')
  await aliceAgain.until('the hotbar', () => aliceAgain.view.heldSlot === 4 && aliceAgain.view.hotbar[4])
  assert.deepEqual(aliceAgain.view.hotbar, ['oak_sign', null, null, null, 'torch', null, null, null, 'diamond_sword'])
  aliceAgain.has([-2, 63, -2], 'air')
  aliceAgain.has([2, 64, -1], 'oak_stairs')
  assert.deepEqual(aliceAgain.signText([2, 64, 2]), ['Still', 'here', '', ''])
  assertViewIsStored(aliceAgain, world, 'overworld')
  assert.deepEqual([bobAgain.world.name, bobAgain.place, bobAgain.view.gameMode], ['minecraft:the_nether', [-40.5, 80, 7.5], 'creative'])
})

test('with no scenario, a world goes on with its own seed, generator and settings', async env => {
  const settings = { ...CITIES, 'dimensions.overworld.max_floors': 2 }
  const [world, reference] = [env.path('world'), env.path('reference')]
  const [x, z] = DOWNTOWN
  await env.chunkloom('pregen', env.scenario(settings), '--world', world, '--rect', '4096,4096,4096,4096')
  await pregen(env, settings, reference, [x, z])
  const overrides = ['world.view_distance=2', 'world.random_tick_speed=0', `minecraft.spawn=[${x},${z}]`]
  const server = await env.start(['serve', '--world', world, ...overrides.flatMap(setting => ['--set', setting])])
  const alice = await server.join('alice')
  await server.teleport(alice, [x + 8.5, 200, z + 8.5])
  assert.ok(assertViewIsStored(alice, reference, 'overworld').has('gray_concrete'))
  assert.equal((await server.stop()).seed, 1)
})

test('a base world shows its signs of any version and its chests, and stone for a modded block', async env => {
  const sign = (x, tags) => ({ x, name: 'minecraft:oak_sign', properties: { rotation: '4', waterlogged: 'false' }, entity: { id: nbt.string('minecraft:sign'), ...tags } })
  const side = lines => nbt.comp({ messages: strings(lines), color: nbt.string('black'), has_glowing_text: nbt.byte(0) })
  const json = ['{"text":"Welcome"}', '"to the"', '{"text":"old ","extra":[{"text":"town"}]}', '""']
  const lines = ['Welcome', 'to the', 'old town', '']
  const items = compounds([{ Slot: nbt.byte(0), id: nbt.string('minecraft:diamond'), count: nbt.int(1) }])
  const base = env.path('base')
  writeWorld(base, [
    {
      x: 0,
      dataVersion: 3955,
      blocks: [
        sign(2, { front_text: side(json), back_text: side(Array(4).fill('""')) }),
        { x: 4, name: 'minecraft:chest', properties: { facing: 'west', type: 'single', waterlogged: 'false' }, entity: { id: nbt.string('minecraft:chest'), Items: items } },
        { x: 6, name: 'somemod:machine', properties: { speed: '3' }, entity: { id: nbt.string('somemod:machine') } }
      ]
    },
    // 1.18.2 has one side, and 1.21.5 has text as NBT in place of JSON.
    { x: 1, dataVersion: 2975, blocks: [sign(2, Object.fromEntries(json.map((line, i) => [`Text${i + 1}`, nbt.string(line)])))] },
    { x: 2, dataVersion: 4325, blocks: [sign(2, { front_text: side(lines), back_text: side(Array(4).fill('')) })] }
  ])
  const server = await env.serve({}, ['--base', base, '--world', env.path('world')])
  const alice = await server.join('alice')
  alice.has([4, 64, 8], 'chest[facing=west]')
  alice.has([6, 64, 8], 'stone')
  const types = Object.fromEntries([...alice.view.blockEntities].map(([at, { type }]) => [at, type]))
  const { sign: SIGN, chest: CHEST } = BLOCK_ENTITY_TYPES
  assert.deepEqual(types, { '2,64,8': SIGN, '4,64,8': CHEST, '18,64,8': SIGN, '34,64,8': SIGN })
  for (const x of [2, 18, 34]) {
    alice.has([x, 64, 8], 'oak_sign[rotation=4]')
    assert.deepEqual(alice.signText([x, 64, 8]), lines, `the sign at x=${x}`)
  }
})
