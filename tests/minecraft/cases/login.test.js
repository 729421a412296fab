// The server list, and who is let in.
const crypto = require('crypto')
const { once } = require('events')
const net = require('net')
const { test, assert, until, SPAWN } = require('../harness')
const { plain } = require('../harness/view')

function offlineUuid (name) {
  const bytes = crypto.createHash('md5').update(`OfflinePlayer:${name}`).digest()
  bytes[6] = bytes[6] & 15 | 48
  bytes[8] = bytes[8] & 63 | 128
  return bytes.toString('hex').replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')
}

test('the server list has the MOTD and the count, for old clients too', async env => {
  const motd = 'Grüße, "friends" \\ 🌍'
  const server = await env.serve({ 'minecraft.motd': motd, 'minecraft.max_players': 7 })
  await server.join('alice')
  for (const protocol of [767, 47]) {
    const { description, players, version } = await server.serverList(protocol)
    assert.deepEqual([plain(description), players.online, players.max, version.protocol], [motd, 1, 7, 767])
  }

  const socket = net.connect(server.port, '127.0.0.1')
  const parts = []
  socket.on('data', bytes => parts.push(bytes)).write(Buffer.from([0xfe, 0x01]))
  await Promise.race([once(socket, 'error').then(([error]) => assert.fail(error)), until('the legacy ping to end', () => socket.closed)])
  const answer = Buffer.concat(parts)
  assert.equal(answer[0], 0xff)
  assert.equal(answer.length, 3 + 2 * answer.readUInt16BE(1))
  const [mark, protocol, version, ...rest] = answer.subarray(3).swap16().toString('utf16le').split('\0')
  assert.deepEqual([mark, protocol, ...rest], ['§1', '127', motd, '1', '7'])
  assert.match(version, /1\.21\.1/)
})

test('a new player has its offline UUID, stands at the spawn, and may fly and build', async env => {
  const server = await env.serve({ 'minecraft.spawn': [-100, 200] })
  const alice = await server.join('alice')
  assert.equal(alice.uuid, offlineUuid('alice'))
  assert.deepEqual(alice.place, [-99.5, 64, 200.5])
  assert.equal(alice.view.gameMode, 'creative')
  assert.equal(alice.view.abilities & 12, 12)
  await alice.until('its own name in the list', () => alice.profile('alice')?.listed)
  await alice.until('its own skin layers', () => alice.view.metadata?.[17] === 127)
})

test('another version is told which one to use', async env => {
  const server = await env.serve()
  for (const protocol of [47, 766, 768]) {
    const { link, got } = server.handshake('login', protocol)
    link.send('login_start', { username: 'alice', playerUUID: offlineUuid('alice') })
    await until('a refusal', () => got.disconnect)
    assert.match(plain(JSON.parse(got.disconnect.reason)), /1\.21\.1/)
  }
})

test('a full server refuses a player until another leaves', async env => {
  const server = await env.serve({ 'minecraft.max_players': 1 })
  const alice = await server.join('alice')
  assert.match(await server.refusal('bob'), /full/)
  await server.leave(alice)
  await server.join('bob')
})

test('only those on the list come in, by name or UUID', async env => {
  const server = await env.serve({ 'minecraft.allow': ['alice', offlineUuid('bob')] })
  assert.match(await server.refusal('mallory'), /not on this server's list/)
  await server.joinAll('alice', 'bob')
})

test('a name must be plain, and not that of a scripted player', async env => {
  const server = await env.serve({ 'players.scout.path': [{ at: '0s', x: 0, z: 0 }] })
  for (const name of ['', 'two words', 'a'.repeat(17), '§cred', '../up', 'a"b', 'line\nbreak', 'zoë', 'scout']) {
    assert.match(await server.refusal(name), /name/, JSON.stringify(name))
  }
  await server.joinAll('a', 'A_b.c-0123456789')
})

test('a second login is refused, and the first plays on', async env => {
  const server = await env.serve()
  const [alice, bob] = await server.joinAll('alice', 'bob')
  assert.match(await server.refusal('alice'), /already/)
  await alice.walk([1.5, 64, 0.5])
  await bob.seesAt('alice', [1.5, 64, 0.5])
  assert.deepEqual(bob.received('player_remove'), [])
})

test('a login that is given up halfway frees its name and its place', async env => {
  const server = await env.serve({ 'minecraft.max_players': 1 })
  const first = server.connect('alice', { withhold: ['finish_configuration'] })
  await first.until('the end of the configuration', () => first.link.state === 'play')
  first.close()
  const second = await until('a login that is not refused', async () => {
    const player = server.connect('alice')
    player.expectsKick = true
    await until('an answer', () => player.closed || player.at)
    return !player.closed && player
  })
  await second.arrives(SPAWN)
})
