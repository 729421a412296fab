// `examples/survival`, which is a game on the gateway's hooks.
const { test, assert } = require('../harness')
const { Server } = require('../harness/server')
const { data } = require('../lib/link')

const GOLD_SLOT = 44

const gold = player => player.received('window_items').at(-1)?.items[GOLD_SLOT].itemCount
const health = player => player.received('update_health').at(-1).health
const hasGold = (player, count) => player.until(() => `${count} gold, not ${gold(player)}`, () => gold(player) === count)

async function start (env, ...operators) {
  assert.ok(process.env.CHUNKLOOM_SURVIVAL, 'set CHUNKLOOM_SURVIVAL to the path of the built example')
  const server = await env.track(new Server(process.env.CHUNKLOOM_SURVIVAL, ['serve', 0, ...operators])).ready(2)
  return [server, ...await server.joinAll('alice', 'bob')]
}

async function stop (server, operator) {
  const reasons = Promise.all(server.players.map(player => player.kicked()))
  operator.command('stop')
  await reasons
  await server.ends()
}

test('a game guards its land, keeps gold in chests, and has commands of its own', async env => {
  const [server, alice, bob] = await start(env, 'alice')
  await bob.command('pay alice', /Usage: \/pay PLAYER GOLD/)
  await hasGold(bob, 99)
  await bob.command('pay alice 40')
  await hasGold(bob, 60)
  await alice.command('pay bob 90')
  await hasGold(alice, 50)

  const [x, y, z] = alice.place.map(Math.floor)
  const floor = [x, y - 1, z]
  for (const [player, dx] of [[alice, 2.5], [bob, -1.5]]) {
    await alice.command(`tp ${player.name} ${x + dx} ${y + 2}.0 ${z + 0.5}`, /Teleported/)
  }
  alice.send('held_item_slot', { slotId: 3 })
  await alice.click(floor)
  await bob.sees([x, y, z], 'chest')
  alice.send('held_item_slot', { slotId: 8 })
  await alice.click([x, y, z])
  await hasGold(alice, 40)

  const finish = player => player.act('block_dig', { status: 2, location: { x, y, z }, face: 1 })
  await alice.command(`tp ${x + 0.5} ${y + 4}.0 ${z + 0.5}`, /Teleported/)
  await alice.command('claim')
  await alice.command('list', /online/)
  await alice.settle()
  await finish(bob)
  await bob.hears(/cannot build here/)
  bob.has([x, y, z], 'chest')
  await finish(alice)
  await bob.sees([x, y, z], 'air')
  await hasGold(alice, 50)
  await stop(server, alice)
})

test('its zombies can be struck, and one whom they kill can respawn', async env => {
  const [server, alice] = await start(env, 'alice')
  await alice.command('dungeon party')
  await alice.until('the dungeon', () => alice.world.name === 'dungeon:party')
  await alice.until('a wound', () => health(alice) < 20)
  const isNear = ({ type, x, z }) => type === data.entitiesByName.zombie.id && Math.hypot(x - alice.at.x, z - alice.at.z) < 2.5
  const [target] = await alice.until('a zombie in reach', () => [...alice.entities].find(([, entity]) => isNear(entity)))
  alice.send('use_entity', { target, mouse: 1, sneaking: false })
  await alice.until('its flinch', () => alice.received('hurt_animation').some(({ entityId }) => entityId === target))
  await alice.until('death', () => health(alice) === 0)
  alice.send('client_command', { actionId: 0 })
  await alice.until('a new life', () => health(alice) === 20 && alice.world.name === 'minecraft:overworld')
  await alice.loaded()
  await stop(server, alice)
})
