// Breaking and placing. The builder stands at 0.5, 64, 0.5, on grass whose top block is y=63.
const { test, assert } = require('../harness')
const { location } = require('../harness/player')
const { stateId } = require('../harness/blocks')
const { data } = require('../lib/link')
const { varint } = require('../lib/wire')

const SET_CREATIVE_SLOT = 0x32
const DAMAGE_COMPONENT = 3
const BLOCK_ENTITY_TYPES = { sign: 7 }

/** A test with a builder and a watcher. `both` waits until they see a block. */
function building (name, body) {
  test(name, async env => {
    const server = await env.serve()
    const [alice, bob] = await server.joinAll('alice', 'bob')
    const both = (at, pattern) => Promise.all([alice.sees(at, pattern), bob.sees(at, pattern)])
    await body({ server, alice, bob, both })
  })
}

/** Checks that an edit is answered with the block that is really there, and that the watcher's stays too. */
async function assertRefused (player, watcher, at, block, edit) {
  const since = player.log.length
  await edit()
  const sent = player.received('block_change', since).filter(({ location: { x, y, z } }) => String([x, y, z]) === String(at))
  assert.equal(sent.at(-1)?.type, stateId(block), `the real block at ${at} was not sent`)
  await watcher.settle()
  watcher.has(at, block)
}

building('a change comes before its acknowledgement', async ({ alice, both }) => {
  for (const [edit, block] of [[() => alice.dig([2, 63, 0]), 'air'], [() => alice.put('gold_block', [2, 63, 0]), 'gold_block']]) {
    const since = alice.log.length
    await edit()
    const order = alice.log.slice(since).map(({ name }) => name).filter(name => /block_change|acknowledge/.test(name))
    assert.match(order[0], /block_change/)
    await both([2, 63, 0], block)
  }
})

building('logs, slabs and stairs follow the click and the facing', async ({ alice, both }) => {
  await alice.put('stone', [2, 64, 0])
  await alice.put('stone', [2, 65, 0])
  alice.hold('oak_log')
  for (const [face, at, axis] of [['west', [1, 65, 0], 'x'], ['north', [2, 65, -1], 'z'], ['up', [2, 66, 0], 'y']]) {
    await alice.click([2, 65, 0], face)
    await both(at, `oak_log[axis=${axis}]`)
  }

  await alice.put('oak_slab', [-2, 64, 0])
  await both([-2, 64, 0], 'oak_slab[type=bottom,waterlogged=false]')
  await alice.click([-2, 64, 0], 'up')
  await both([-2, 64, 0], 'oak_slab[type=double]')
  alice.has([-2, 65, 0], 'air')
  await alice.click([2, 64, 0], 'north', 0.8)
  await both([2, 64, -1], 'oak_slab[type=top]')

  for (const [facing, at] of [['north', [0, 64, -3]], ['south', [0, 64, 3]], ['west', [-2, 64, 2]]]) {
    alice.face(facing)
    await alice.put('oak_stairs', at)
    await both(at, `oak_stairs[facing=${facing},half=bottom,shape=straight,waterlogged=false]`)
  }
  alice.face('east')
  await alice.click([2, 64, 0], 'south', 0.8)
  await both([2, 64, 1], 'oak_stairs[facing=east,half=top]')
})

building('a door has two halves that open and break together', async ({ alice, bob, both }) => {
  const door = async properties => {
    await both([0, 64, 2], `oak_door[half=lower,${properties}]`)
    await both([0, 65, 2], `oak_door[half=upper,${properties}]`)
  }
  alice.face('south')
  await alice.put('oak_door', [0, 64, 2])
  await door('facing=south,open=false')
  await bob.click([0, 65, 2], 'north')
  await door('facing=south,open=true')
  alice.hold('stone')
  await alice.click([0, 64, 2], 'north')
  await door('open=false')
  alice.has([0, 64, 1], 'air')
  await alice.dig([0, 65, 2])
  await both([0, 64, 2], 'air')
  await both([0, 65, 2], 'air')
})

building('a bed has two parts, and needs room for both', async ({ alice, both }) => {
  alice.face('east')
  await alice.put('red_bed', [2, 64, 0])
  await both([2, 64, 0], 'red_bed[facing=east,part=foot]')
  await both([3, 64, 0], 'red_bed[facing=east,part=head]')
  await alice.dig([2, 64, 0])
  await both([3, 64, 0], 'air')
  await alice.put('stone', [3, 64, 0])
  await alice.put('red_bed', [2, 64, 0])
  alice.has([2, 64, 0], 'air')
  alice.has([3, 64, 0], 'stone')
})

building('a torch stands on the ground or hangs on a wall', async ({ alice, both }) => {
  await alice.put('torch', [0, 64, 2])
  await both([0, 64, 2], 'torch')
  await alice.put('stone', [3, 64, 0])
  alice.hold('torch')
  await alice.click([3, 64, 0], 'west')
  await both([2, 64, 0], 'wall_torch[facing=west]')
})

building('fences and panes connect, across a chunk\'s border too, and let go', async ({ alice, both }) => {
  for (const [block, z] of [['oak_fence', 2], ['glass_pane', -2]]) {
    await alice.put('stone', [1, 64, z])
    await alice.put(block, [0, 64, z])
    await both([0, 64, z], `${block}[east=true,west=false,north=false,south=false,waterlogged=false]`)
    await alice.put(block, [-1, 64, z])
    await both([-1, 64, z], `${block}[east=true,west=false]`)
    await both([0, 64, z], `${block}[east=true,west=true]`)
    await alice.dig([0, 64, z])
    await both([-1, 64, z], `${block}[east=false]`)
  }
})

building('a new sign opens the editor, and keeps its lines as plain text', async ({ server, alice, bob, both }) => {
  const at = [0, 64, 2]
  const lines = ['Hello', '{"text":"x"}', 'a "b" \\ é', '']
  alice.face('south')
  await alice.put('oak_sign', at)
  await both(at, 'oak_sign[rotation=8]')
  const editor = await alice.until('the editor', () => alice.received('open_sign_entity')[0])
  assert.deepEqual(editor.location, location(at))
  alice.send('update_sign', { location: location(at), isFrontText: true, text1: lines[0], text2: lines[1], text3: lines[2], text4: lines[3] })
  await bob.until('the text', () => bob.signText(at)?.[0])
  for (const reader of [bob, await server.join('carol')]) {
    assert.deepEqual(reader.signText(at), lines)
    assert.equal(reader.view.blockEntities.get(String(at)).type, BLOCK_ENTITY_TYPES.sign)
  }
})

building('an item with components is placed, and one that is no block is not', async ({ alice, both }) => {
  const item = [varint(1), varint(data.itemsByName.gold_block.id), varint(1), varint(0), varint(DAMAGE_COMPONENT), varint(5)]
  alice.link.sendBytes(Buffer.concat([Buffer.from([SET_CREATIVE_SLOT, 0, 36]), ...item]))
  await alice.click([2, 63, 0])
  await both([2, 64, 0], 'gold_block')
  await alice.put('stick', [2, 65, 0])
  alice.has([2, 65, 0], 'air')
})

building('an edit out of reach, or inside a player, is refused', async ({ server, alice, bob, both }) => {
  await assertRefused(alice, bob, [9, 63, 0], 'grass_block', () => alice.dig([9, 63, 0]))
  await assertRefused(alice, bob, [9, 64, 0], 'air', () => alice.put('stone', [9, 64, 0]))
  await server.teleport(bob, [2.5, 64, 0.5])
  await alice.seesAt('bob', [2.5, 64, 0.5])
  await assertRefused(alice, bob, [0, 64, 0], 'air', () => alice.put('stone', [0, 64, 0]))
  await assertRefused(alice, bob, [2, 64, 0], 'air', () => alice.put('stone', [2, 64, 0]))
  await alice.dig([5000, 63, 0])
  await alice.dig([0, 2000, 0])
  await alice.put('stone', [4, 64, 0])
  await both([4, 64, 0], 'stone')
})

building('adventure mode only opens doors, and a spectator changes nothing', async ({ server, alice, bob, both }) => {
  await alice.put('oak_door', [0, 64, 2])
  alice.hold('water_bucket', 1)
  alice.hold('stone')
  await alice.settle()
  for (const mode of ['adventure', 'spectator']) {
    await server.setGameMode(alice, mode)
    alice.send('held_item_slot', { slotId: 0 })
    await assertRefused(alice, bob, [2, 63, 0], 'grass_block', () => alice.dig([2, 63, 0]))
    await assertRefused(alice, bob, [2, 64, 0], 'air', () => alice.click([2, 63, 0]))
    await alice.click([0, 64, 2], 'north')
    alice.send('held_item_slot', { slotId: 1 })
    await alice.useItem([2.5, 64, 0.5])
    await bob.settle()
    bob.has([2, 64, 0], 'air')
    // The adventurer opens it, and the spectator fails to close it.
    await both([0, 64, 2], 'oak_door[open=true]')
  }
})

test('what an empty bucket has scooped up can be poured out again', async env => {
  const alice = await (await env.serve()).join('alice')
  await alice.dig([2, 63, 0])
  await alice.dig([0, 63, 2])
  alice.hold('water_bucket')
  await alice.useItem([2.5, 63.9, 0.5])
  alice.hold('bucket')
  await alice.useItem([2.5, 63.9, 0.5])
  alice.has([2, 63, 0], 'air')
  alice.send('held_item_slot', { slotId: 1 })
  await alice.useItem([0.5, 63.9, 2.5])
  alice.has([0, 63, 2], 'water')
})
