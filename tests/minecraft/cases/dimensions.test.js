// The three usual dimensions, others of any height, and where a player appears.
const { test, assert } = require('../harness')
const { isSolid } = require('../harness/blocks')

const heightOf = ({ world }) => [world.min_y, world.height]

function assertSafe (player) {
  const [x, y, z] = player.place.map(Math.floor)
  const [floor, ...body] = [y - 1, y, y + 1].map(y => player.block([x, y, z]))
  const where = `${player.place} in ${player.world.name}: ${[floor, ...body].map(block => block.name)}`
  assert.ok(isSolid(floor) && !/magma|cactus|leaves/.test(floor.name), where)
  assert.ok(body.every(block => !isSolid(block) && !/water|lava|fire|seagrass|kelp/.test(block.name)), where)
}

test('a player goes through all three dimensions, to a safe place in each, and keeps its hotbar', async env => {
  const server = await env.serve({ seed: 1, 'dimensions.overworld.generator': 'terrain', 'minecraft.operators': ['alice'] })
  const [alice, bob] = await server.joinAll('alice', 'bob')
  assertSafe(alice)
  alice.hold('gold_block', 5)
  await alice.settle()
  for (const [name, id, height, hasSky] of [['nether', 'the_nether', [0, 256], 0], ['end', 'the_end', [0, 256], 0], ['overworld', 'overworld', [-64, 384], 1]]) {
    alice.command(`dimension ${name}`)
    await alice.until(name, () => alice.world.name === `minecraft:${id}`)
    await alice.loaded()
    assert.deepEqual([heightOf(alice), alice.world.has_skylight], [height, hasSky])
    assertSafe(alice)
    if (name === 'nether') assert.ok(alice.at.y < 123, 'under the roof')
    await alice.until('the hotbar and the time', () => alice.view.hotbar[5] === 'gold_block' && alice.view.heldSlot === 5 && alice.view.time !== undefined)
    if (name !== 'overworld') await bob.until('alice to be listed and not shown', () => bob.profile('alice') && !bob.entity('alice'))

    const floor = [Math.floor(alice.at.x), alice.at.y - 1, Math.floor(alice.at.z)]
    await alice.dig(floor)
    alice.has(floor, 'air')
    await alice.click([floor[0], floor[1] - 1, floor[2]])
    alice.has(floor, 'gold_block')
  }
  await server.sendTo(bob, 'nether')
  alice.command('tp bob')
  await Promise.all([alice.seesAt('bob', bob.place), bob.seesAt('alice', bob.place)])
})

test('an item that is taken just before a change of dimension is in the hotbar after it', async env => {
  const server = await env.serve({ 'dimensions.nether.generator': 'flat', 'minecraft.operators': ['alice'] })
  const alice = await server.join('alice')
  alice.hold('gold_block', 5)
  alice.command('dimension nether')
  await alice.until('the nether', () => alice.world.name === 'minecraft:the_nether')
  await alice.until(() => `the item, not ${alice.view.hotbar} at ${alice.view.heldSlot}`, () => alice.view.hotbar[5] === 'gold_block' && alice.view.heldSlot === 5)
})

test('a spawn in the water moves to dry land nearby', async env => {
  const [x, z] = [121, 97] // The middle of a river.
  const server = await env.serve({ seed: 1, 'dimensions.overworld.generator': 'terrain', 'minecraft.spawn': [x, z] })
  const alice = await server.join('alice')
  assertSafe(alice)
  alice.has([x, 62, z], 'water')
})

for (const knowsPacks of [true, false]) {
  test(`dimensions have their own heights, for a client ${knowsPacks ? 'with' : 'without'} the game's data pack`, async env => {
    const server = await env.serve({
      'dimensions.overworld.min_y': -96,
      'dimensions.overworld.height': 512,
      'dimensions.tall': { generator: 'flat', min_y: -512, height: 1536 }
    })
    const alice = await server.join('alice', { knowsPacks })
    assert.deepEqual(heightOf(alice), [-96, 512])
    alice.has([0, -96, 0], 'bedrock')
    await server.sendTo(alice, 'tall')
    assert.deepEqual(heightOf(alice), [-512, 1536])
    alice.has([0, -512, 0], 'bedrock')
    alice.has([0, 63, 0], 'grass_block')
    assertSafe(alice)

    await server.teleport(alice, [0.5, -510, 0.5])
    await alice.dig([1, -511, 0])
    alice.has([1, -511, 0], 'air')
    await server.teleport(alice, [0.5, 1021, 0.5])
    alice.hold('gold_block')
    // A click on air puts the block in its place.
    await alice.click([2, 1023, 0])
    alice.has([2, 1023, 0], 'gold_block')
    await alice.click([2, 1023, 0], 'up')

    const bob = await server.join('bob', { knowsPacks })
    await server.sendTo(bob, 'tall')
    bob.has([2, 1023, 0], 'gold_block')
  })
}
