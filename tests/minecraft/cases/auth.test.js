// Online mode, against a stand-in for the session service, and Velocity's forwarding.
const crypto = require('crypto')
const { once } = require('events')
const http = require('http')
const { test, assert } = require('../harness')
const { string, varint } = require('../lib/wire')

const SECRET = 'shared with the proxy'
const SKIN = { name: 'textures', value: 'c2tpbg==', signature: 'c2lnbmVk' }
const UUIDS = { Alice: '11111111-2222-4333-8444-555555555555', Bob: '66666666-7777-4888-9999-000000000000' }

const undashed = uuid => uuid.replaceAll('-', '')

/** Knows the players in `joins`, a map from the hash that each client worked out to its name. */
async function sessionService (env) {
  const service = { joins: new Map(), asked: 0, broken: false }
  const listener = http.createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://127.0.0.1')
    const name = service.joins.get(searchParams.get('serverId'))
    service.asked++
    if (service.broken || pathname !== '/session/minecraft/hasJoined') return response.writeHead(500).end()
    if (name?.toLowerCase() !== searchParams.get('username').toLowerCase()) return response.writeHead(204).end()
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify({ id: undashed(UUIDS[name]), name, properties: [SKIN] }))
  })
  await once(listener.listen(0, '127.0.0.1'), 'listening')
  env.cleanups.push(() => listener.close().closeAllConnections())
  service.settings = { 'minecraft.auth': 'online', 'minecraft.session_server': `http://127.0.0.1:${listener.address().port}` }
  return service
}

function encrypt (socket, secret) {
  const cipher = crypto.createCipheriv('aes-128-cfb8', secret, secret)
  const decipher = crypto.createDecipheriv('aes-128-cfb8', secret, secret)
  const [read] = socket.listeners('data')
  const write = socket.write.bind(socket)
  socket.off('data', read).on('data', bytes => read(decipher.update(bytes)))
  socket.write = bytes => write(cipher.update(bytes))
}

/** The options of a client that is signed in as `account`, or not at all if that is null. */
function signedIn (service, account, changeToken = token => token) {
  function answer (player, { serverId, publicKey, verifyToken, shouldAuthenticate }) {
    assert.ok(shouldAuthenticate)
    const secret = crypto.randomBytes(16)
    const digest = crypto.createHash('sha1').update(serverId).update(secret).update(publicKey).digest('hex')
    if (account) service.joins.set(BigInt.asIntN(160, BigInt(`0x${digest}`)).toString(16), account)
    const key = crypto.createPublicKey({ key: publicKey, format: 'der', type: 'spki' })
    const seal = bytes => crypto.publicEncrypt({ key, padding: crypto.constants.RSA_PKCS1_PADDING }, bytes)
    player.send('encryption_begin', { sharedSecret: seal(secret), verifyToken: seal(changeToken(verifyToken)) })
    encrypt(player.link.socket, secret)
  }
  return { login: { encryption_begin: answer } }
}

/** The options of a client that comes through a proxy with that secret. */
function forwarded (name, secret) {
  function answer (player, { messageId, channel }) {
    assert.equal(channel, 'velocity:player_info')
    const properties = [varint(1), string(SKIN.name), string(SKIN.value), varint(1), string(SKIN.signature)]
    const body = Buffer.concat([varint(1), string('127.0.0.1'), Buffer.from(undashed(UUIDS[name]), 'hex'), string(name), ...properties])
    player.send('login_plugin_response', { messageId, data: Buffer.concat([crypto.createHmac('sha256', secret).update(body).digest(), body]) })
  }
  return { login: { login_plugin_request: answer } }
}

async function assertShownAsAlice (alice, watcher) {
  assert.equal(alice.uuid, UUIDS.Alice)
  assert.equal(alice.received('success')[0].username, 'Alice')
  await watcher.meets('Alice')
  assert.deepEqual(watcher.profile('Alice').properties, [SKIN])
  alice.say('hello')
  await watcher.hears(/^<Alice> hello$/)
}

test('online mode encrypts, and takes the name, UUID and skin from the session service', async env => {
  const service = await sessionService(env)
  const server = await env.serve(service.settings)
  const bob = await server.join('Bob', signedIn(service, 'Bob'))
  await assertShownAsAlice(await server.join('alice', signedIn(service, 'Alice')), bob)
  assert.equal(service.asked, 2)
  assert.match(await server.refusal('ALICE', signedIn(service, 'Alice')), /already/)
})

test('online mode lets in nobody for whom the session service does not vouch', async env => {
  const service = await sessionService(env)
  const server = await env.serve({ ...service.settings, 'minecraft.allow': [UUIDS.Alice] })
  assert.match(await server.refusal('Alice', signedIn(service, null)), /verify/)
  assert.match(await server.refusal('Alice', signedIn(service, 'Bob')), /verify/)
  assert.match(await server.refusal('Bob', signedIn(service, 'Bob')), /not on this server's list/)

  // The two sides do not agree on a cipher here, so no reason can be read.
  const wrongToken = server.connect('Alice', signedIn(service, 'Alice', token => token.map(byte => byte ^ 1)))
  Object.assign(wrongToken, { expectsKick: true, fail () {} })
  await wrongToken.until('the connection to end', () => wrongToken.closed)
  assert.equal(service.asked, 3)
  assert.deepEqual(wrongToken.received('success'), [])

  service.broken = true
  assert.notEqual(await server.refusal('Alice', signedIn(service, 'Alice')), '')
  service.broken = false
  await server.join('Alice', signedIn(service, 'Alice'))
})

test('behind Velocity, the name, UUID and skin are those that the proxy signed', async env => {
  const server = await env.serve({ 'minecraft.auth': 'velocity' }, [], { CHUNKLOOM_VELOCITY_SECRET: SECRET })
  assert.match(await server.refusal('Alice'), /Velocity/)
  assert.match(await server.refusal('Alice', forwarded('Alice', 'another secret')), /verify/)
  const bob = await server.join('Bob', forwarded('Bob', SECRET))
  await assertShownAsAlice(await server.join('unsigned', forwarded('Alice', SECRET)), bob)
})
