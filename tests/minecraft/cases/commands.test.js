// Chat, commands, completion and the terminal.
const { test, assert, sleep, SPAWN } = require('../harness')
const { storedBlock } = require('../harness/anvil')

const FOR_ALL = ['help', 'list', 'region', 'tps']
const FOR_OPERATORS = ['dimension', 'gamemode', 'kick', 'save', 'stop', 'time', 'tp', 'weather']

async function opAndGuest (env, flags) {
  const server = await env.serve({ 'minecraft.operators': ['op'] }, flags)
  const [op, guest] = await server.joinAll('op', 'guest')
  return { server, op, guest }
}

/** The lines that a text would become, with each of the server's suggestions. */
async function complete (player, text) {
  const transactionId = player.log.length
  player.send('tab_complete', { transactionId, text })
  const answer = () => player.received('tab_complete').find(packet => packet.transactionId === transactionId)
  const { start, length, matches } = await player.until('suggestions', answer)
  return matches.map(({ match }) => text.slice(0, start) + match + text.slice(start + length)).sort()
}

test('chat reaches everyone as plain text', async env => {
  const { server, op, guest } = await opAndGuest(env)
  await server.sendTo(op, 'end')
  const cases = [['{"text":"x","color":"red"}'], ['Grüße 🌍'], ['x'.repeat(256)], ['§cred\u001b[2J\nline\u0000', 'cred[2Jline']]
  for (const [sent, shown = sent] of cases) {
    const since = [op, guest].map(player => player.log.length)
    guest.say(sent)
    for (const [i, player] of [op, guest].entries()) {
      const { content } = await player.until('the line', () => player.received('system_chat', since[i]).find(({ content }) => /^<guest>/.test(content.value)))
      assert.equal(content.type, 'string')
      // The library reads UTF-8, where the game has a pair of surrogates of three bytes each.
      assert.equal(content.value, `<guest> ${shown.replace('🌍', Buffer.from('eda0bcedbc8d', 'hex').toString())}`)
    }
  }
  assert.ok(!server.stderr.includes('\u001b[2J'))
})

test('each player\'s tree has the commands that it may use, and asks the server for suggestions', async env => {
  const { op, guest } = await opAndGuest(env)
  for (const [player, names] of [[guest, FOR_ALL], [op, [...FOR_ALL, ...FOR_OPERATORS]]]) {
    const { nodes, rootIndex } = await player.until('the commands', () => player.view.commands)
    const literals = nodes[rootIndex].children.map(index => nodes[index])
    assert.deepEqual(literals.map(node => node.extraNodeData.name).sort(), names.toSorted())
    const { parser, properties, suggestionType } = nodes[literals.find(node => node.extraNodeData.name === 'region').children[0]].extraNodeData
    assert.deepEqual([parser, properties, suggestionType], ['brigadier:string', 'GREEDY_PHRASE', 'minecraft:ask_server'])
  }
  assert.deepEqual(await complete(op, '/gamemode '), ['/gamemode adventure', '/gamemode creative', '/gamemode spectator'])
  assert.deepEqual(await complete(op, '/gamemode creative g'), ['/gamemode creative guest'])
  assert.deepEqual(await complete(op, '/time set n'), ['/time set night', '/time set noon'])
  assert.deepEqual(await complete(op, '/weather th'), ['/weather thunder'])
  assert.deepEqual(await complete(op, '/dimension ne'), ['/dimension nether'])
  assert.deepEqual(await complete(op, '/tp gu'), ['/tp guest'])
  assert.deepEqual(await complete(guest, '/region o'), ['/region op'])
})

test('anyone may ask, and only operators may change things', async env => {
  const { op, guest } = await opAndGuest(env)
  assert.match(await guest.command('list', /\bop\b/), /guest/)
  await guest.command('tps', /TPS/)
  await guest.command('region', /Region.*\b2 players/s)
  await guest.command('help', /region/)
  for (const command of ['tp 5 70 5', 'dimension nether', 'gamemode spectator', 'time set night', 'weather rain', 'kick op', 'save', 'stop']) {
    await guest.command(command, /operator/)
    // Commands may count towards the limit on chat.
    await sleep(300)
  }
  await op.settle()
  assert.deepEqual([guest.place, guest.world.name, guest.view.gameMode, guest.view.rain], [SPAWN, 'minecraft:overworld', 'creative', 0])
})

test('tp takes places, offsets and players', async env => {
  const { op, guest } = await opAndGuest(env)
  for (const [command, moved, place] of [
    ['tp 10 70 -20', op, [10.5, 70, -19.5]],
    ['tp ~1 ~ ~-2.25', op, [11.5, 70, -21.75]],
    ['tp guest 5.25 64 6.75', guest, [5.25, 64, 6.75]],
    ['tp guest op', guest, [11.5, 70, -21.75]],
    ['tp guest -3 64 -3', guest, [-2.5, 64, -2.5]],
    ['tp guest', op, [-2.5, 64, -2.5]]
  ]) {
    op.command(command)
    await moved.arrives(place)
    await (moved === op ? guest : op).seesAt(moved.name, place)
  }
})

test('a wrong command is answered, and changes nothing', async env => {
  const { op } = await opAndGuest(env)
  await op.settle()
  op.command('')
  for (const command of ['nonsense', 'tp', 'tp 1 2', 'tp nobody', 'tp NaN 64 0', 'tp 1e300 64 0', 'tp 0 inf 0', 'gamemode flying', 'dimension nowhere', 'time set never', 'weather snow', 'kick nobody', 'region nobody']) {
    await op.command(command, /./)
  }
  await op.settle()
  assert.deepEqual([op.received('position').length, op.received('respawn').length, op.view.gameMode], [1, 0, 'creative'])
})

test('an operator changes game modes, saves, kicks and stops', async env => {
  const world = env.path('world')
  const { server, op, guest } = await opAndGuest(env, ['--world', world])
  op.command('gamemode adventure guest')
  await guest.until('adventure mode, with no flying', () => guest.view.gameMode === 'adventure' && (guest.view.abilities & 14) === 0)
  await op.put('gold_block', [2, 64, 2])
  await op.command('save', /Saved/)
  assert.equal(storedBlock(world, [2, 64, 2]).name, 'gold_block')
  op.command('gamemode spectator')
  await op.until('spectator mode, flying', () => op.view.gameMode === 'spectator' && (op.view.abilities & 6) === 6)
  op.command('kick guest Come back later')
  assert.match(await guest.kicked(), /Come back later/)
  await server.stop(() => op.command('stop'))
})

test('the terminal takes commands with or without a slash', async env => {
  const server = await env.serve()
  const alice = await server.join('alice')
  await server.type('/tps', /TPS/)
  await server.type('list', /alice/)
  await server.type('region alice', /Region/)
  await server.type('nonsense', /nonsense/)
  // The terminal is nowhere, so it must say whom it means.
  await server.type('tp 1 2 3', /\S/)
  server.type('kick alice')
  assert.notEqual(await alice.kicked(), '')
  await server.join('bob')
  await server.stop(() => server.type('stop'))
})

test('the server goes on when its terminal is closed', async env => {
  const server = await env.serve()
  server.child.stdin.end()
  const alice = await server.join('alice')
  assert.match(await alice.command('tps', /TPS/), /\d/)
})
