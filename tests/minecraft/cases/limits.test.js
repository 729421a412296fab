// A slow, silent or malformed client is dropped with a reason, and costs only itself.
const net = require('net')
const zlib = require('zlib')
const { test, assert, until, sleep } = require('../harness')
const { plain } = require('../harness/view')
const { frame, sized, varint } = require('../lib/wire')

const KIB = 1024
const EDIT_BOOK = 0x14
const POSITION = 0x1a

const write = (player, ...parts) => player.link.socket.write(Buffer.concat(parts))
const deflated = (declared, bytes) => sized(Buffer.concat([varint(declared), zlib.deflateSync(bytes)]))
const flood = (player, count) => write(player, ...Array(count).fill(frame(player.link.encode('flying', { onGround: true }), player.link.threshold)))

const OFFENCES = [
  ['a frame of over 256 KiB', /too large/, player => write(player, varint(257 * KIB), Buffer.alloc(64))],
  ['a packet that inflates to over 1 MiB', /too large/, player => write(player, deflated(1025 * KIB, Buffer.alloc(1025 * KIB, EDIT_BOOK)))],
  ['a packet that inflates to more than it says', /too large|malformed/, player => write(player, deflated(300, Buffer.alloc(2048 * KIB, EDIT_BOOK)))],
  ['bytes that are not zlib', /malformed/, player => write(player, sized(Buffer.concat([varint(300), Buffer.alloc(40, 7)])))],
  ['a length that never ends', /too large|malformed/, player => write(player, Buffer.alloc(8, 0xff))],
  ['a packet that is cut short', /malformed/, player => player.link.sendBytes(Buffer.from([POSITION, 1, 2, 3]))],
  ['a place that is not a number', /malformed/, player => player.move({ x: NaN })],
  ['a facing that is not a number', /malformed/, player => player.move({ yaw: NaN })],
  ['a flood of packets', /too many packets/, player => flood(player, 20000)]
]

async function assertPlaysOn (player) {
  await player.put('gold_block', [2, 64, 2])
  player.has([2, 64, 2], 'gold_block')
}

test('each offence drops its sender with the reason, and nobody else', async env => {
  const server = await env.serve()
  const witness = await server.join('witness')
  for (const [number, [what, reason, commit]] of OFFENCES.entries()) {
    const offender = await server.join(`offender${number}`)
    await witness.meets(offender.name)
    commit(offender)
    assert.match(await offender.kicked().catch(error => error.message), reason, what)
    await witness.until(`the sender of ${what} to vanish`, () => witness.players.size === 1 && witness.entities.size === 0)
  }
  await assertPlaysOn(witness)
  assert.equal((await server.stop()).minecraft.dropped, OFFENCES.length)
})

test('what is within the limits, or only unknown, is let through', async env => {
  const server = await env.serve()
  const alice = await server.join('alice')
  alice.link.sendBytes(Buffer.alloc(1000 * KIB, EDIT_BOOK))
  alice.send('custom_payload', { channel: 'somemod:hello', data: Buffer.alloc(100) })
  alice.send('close_window', { windowId: 0 })
  flood(alice, 1500)
  await assertPlaysOn(alice)
})

test('a login that stalls is ended, at whatever step', async env => {
  const server = await env.serve({ 'minecraft.login_timeout': '4s' })
  const witness = await server.join('witness')
  const silent = net.connect(server.port, '127.0.0.1').resume().on('error', () => {})
  env.cleanups.push(() => silent.destroy())
  const { got } = server.handshake('login')
  const configuring = server.connect('slow', { withhold: ['select_known_packs'] })
  assert.match(await configuring.kicked(), /too long to log in/)
  await until('the others to be ended', () => got.disconnect && silent.closed)
  assert.match(plain(JSON.parse(got.disconnect.reason)), /too long to log in/)
  await assertPlaysOn(witness)
})

test('a client that does not answer keep-alives, or does not read, times out', async env => {
  const server = await env.serve({ 'minecraft.timeout': '3s' })
  const [witness, mute, deaf] = await server.joinAll('witness', 'mute', 'deaf')
  await witness.meets('deaf')
  mute.withheld.add('keep_alive')
  deaf.expectsKick = true
  deaf.link.socket.pause()
  const moving = setInterval(() => mute.move({}), 200)
  env.cleanups.push(() => clearInterval(moving))
  assert.match(await mute.kicked(), /Timed out/)
  await witness.until('both to vanish', () => witness.players.size === 1)
  deaf.link.socket.resume()
  assert.match(await deaf.kicked(), /Timed out/)
  await assertPlaysOn(witness)
})

test('one address has only so many connections at once', async env => {
  const server = await env.serve({ 'minecraft.max_connections_per_address': 2 })
  const [alice, bob] = await server.joinAll('alice', 'bob')
  assert.match(await server.refusal('carol'), /Too many connections/)
  await alice.meets('bob')
  bob.close()
  await alice.until('bob to leave', () => !alice.profile('bob'))
  await server.join('carol')
})

test('chat is held to a burst of 10 and then one a second, except for operators', async env => {
  const server = await env.serve({ 'minecraft.operators': ['op'] })
  const [alice, op] = await server.joinAll('alice', 'op')
  const relayed = name => op.view.messages.filter(text => text.startsWith(`<${name}> `))
  const refused = player => player.view.messages.filter(text => text.includes('too fast'))
  const startedAt = Date.now()
  for (let n = 0; n < 30; n++) [alice, op].forEach(player => player.say(`line ${n}`))
  await alice.until('an answer to every line', () => relayed('alice').length + refused(alice).length === 30 && relayed('op').length === 30)
  assert.deepEqual(relayed('alice').slice(0, 10), Array.from({ length: 10 }, (_, n) => `<alice> line ${n}`))
  assert.ok(relayed('alice').length <= 11 + (Date.now() - startedAt) / 1000, `${relayed('alice').length} lines were relayed`)
  assert.deepEqual(refused(op), [])
  await sleep(1500)
  alice.say('calm again')
  await op.hears(/^<alice> calm again$/)
})
