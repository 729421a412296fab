// A running chunkloom, and the players that a test connects to it.
const assert = require('assert/strict')
const { spawn } = require('child_process')
const net = require('net')
const { Link } = require('../lib/link')
const { Player } = require('./player')
const { until } = require('./wait')

class Process {
  stdout = ''
  stderr = ''
  /** The exit code or the signal, once it has ended. */
  status = null

  constructor (program, args, variables) {
    this.child = spawn(program, args.map(String), { env: { ...process.env, ...variables } })
    for (const stream of ['stdout', 'stderr']) this.child[stream].setEncoding('utf8').on('data', text => { this[stream] += text })
    for (const source of [this.child, this.child.stdin]) source.on('error', error => { this.stderr += `${error.message}\n` })
    this.child.on('close', (code, signal) => { this.status = code ?? signal })
  }

  /** Waits for the end, checks the exit code, and returns the standard output. */
  async ends (code = 0, ms) {
    await until(`${this.child.spawnargs.join(' ')} to end`, () => this.status !== null, ms)
    assert.equal(this.status, code, `the exit code was ${this.status}:\n${this.stderr}${this.stdout}`)
    return this.stdout
  }

  /** Waits for a pattern on the standard error, and returns its match. */
  prints (pattern, since = 0) {
    const ended = () => this.status !== null && assert.fail(`it ended with ${this.status}, and never printed ${pattern}`)
    return until(`${pattern} on the terminal`, () => this.stderr.slice(since).match(pattern) || ended())
  }
}

class Server extends Process {
  players = []
  links = []
  /** Every rule that a player saw broken. */
  faults = []

  async ready (viewDistance) {
    this.viewDistance = viewDistance
    this.port = Number((await this.prints(/minecraft at 127\.0\.0\.1:(\d+)\s/))[1])
    return this
  }

  /** Starts a login. The options are those of `Player`. */
  connect (name, options) {
    const report = (rule, message) => {
      // A server that drops a client need not read the rest of what it sent, so the socket may be reset.
      if (rule !== 'disconnect' || !player.expectsKick) this.faults.push(`${rule}: ${message}`)
    }
    const player = new Player({ port: this.port, name, report, viewDistance: this.viewDistance, serverViewDistance: this.viewDistance, ...options })
    this.players.push(player)
    return player
  }

  async join (name, options) {
    const player = this.connect(name, options)
    await player.loaded()
    return player
  }

  async joinAll (...names) {
    const players = []
    for (const name of names) players.push(await this.join(name))
    return players
  }

  /** The reason for which a login is refused. */
  async refusal (name, options) {
    const player = this.connect(name, options)
    const reason = await player.kicked()
    assert.equal(player.link.state, 'login', `"${reason}" came after the login`)
    return reason
  }

  /** Disconnects a player, and waits until the server no longer counts it. */
  async leave (player) {
    player.close()
    const others = this.players.filter(other => !other.closed).length
    await until(`${player.name} to be gone`, async () => (await this.serverList()).players.online <= others)
  }

  /** A connection that has sent only its handshake. `got` has the last packet of each name. */
  handshake (state, protocolVersion = 767) {
    const got = {}
    const onError = error => error.syscall || this.faults.push(`${state}: ${error.message}`)
    const link = new Link(net.connect(this.port, '127.0.0.1'), { onPacket: (name, packet) => { got[name] = packet }, onError })
    link.send('set_protocol', { protocolVersion, serverHost: '127.0.0.1', serverPort: this.port, nextState: state === 'status' ? 1 : 2 })
    link.state = state
    this.links.push(link)
    return { link, got }
  }

  async serverList (protocolVersion) {
    const { link, got } = this.handshake('status', protocolVersion)
    link.send('ping_start')
    await until('the status', () => got.server_info)
    link.socket.destroy()
    return JSON.parse(got.server_info.response)
  }

  /** Types a line on the terminal. With a pattern, waits for an answer like it. */
  async type (line, pattern) {
    const since = this.stderr.length
    this.child.stdin.write(`${line}\n`)
    return pattern && this.prints(pattern, since)
  }

  async teleport (player, place) {
    const from = player.at
    this.type(`tp ${player.name} ${place.map(value => value.toFixed(3)).join(' ')}`)
    await player.until('a position', () => player.at !== from)
    await player.arrives(place)
  }

  async setGameMode (player, mode) {
    this.type(`gamemode ${mode} ${player.name}`)
    await player.until(`the game mode ${mode}`, () => player.view.gameMode === mode)
  }

  async sendTo (player, dimension) {
    this.type(`dimension ${dimension} ${player.name}`)
    await player.until(`the dimension ${dimension}`, () => player.world.name.endsWith(dimension))
    await player.loaded()
  }

  /** The value of `chunkloom_NAME`. The server needs `--dashboard`. */
  async metric (name) {
    const [, address] = await this.prints(/dashboard at (http:\S+)\s/)
    const text = await (await fetch(new URL('/metrics', address))).text()
    const line = text.match(new RegExp(`^chunkloom_${name} (\\S+)$`, 'm'))
    return Number((line ?? assert.fail(`there is no metric ${name}`))[1])
  }

  /** Stops it, by SIGTERM unless `how` is given. Checks that all were told and nothing panicked, and returns the report. */
  async stop (how = () => this.child.kill('SIGTERM')) {
    const online = this.players.filter(player => !player.closed)
    const reasons = Promise.all(online.map(player => player.kicked()))
    how()
    for (const reason of await reasons) assert.match(reason, /The server is stopping/)
    const report = JSON.parse(await this.ends())
    assert.equal(report.run.faults, 0)
    return report
  }

  /** What went wrong without a test's asking. */
  problems () {
    const kicked = this.players.filter(player => player.kickReason !== null && !player.expectsKick)
    return [...this.faults, ...kicked.map(player => `${player.name} was kicked: ${player.kickReason}`)]
  }

  disconnectAll () {
    this.players.forEach(player => player.close())
    this.links.forEach(link => link.socket.destroy())
  }
}

module.exports = { Process, Server }
