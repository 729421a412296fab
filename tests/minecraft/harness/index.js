// `test` gives each test its own folder and servers, and fails it on any rule that its players saw broken.
const assert = require('assert/strict')
const fs = require('fs')
const nodeTest = require('node:test')
const os = require('os')
const path = require('path')
const { Process, Server } = require('./server')
const { PATIENCE_MS, until, sleep } = require('./wait')

/** A small, still, flat world. Players appear at `SPAWN`. */
const DEFAULTS = {
  'world.view_distance': 2,
  'world.mobs_per_player': 0,
  'world.random_tick_speed': 0,
  'lod.enabled': false,
  'dimensions.overworld.generator': 'flat',
  'minecraft.spawn': [0, 0]
}
const SPAWN = [0.5, 64, 0.5]
const LONG_MS = 5 * PATIENCE_MS

function toml (value) {
  if (Array.isArray(value)) return `[${value.map(toml).join(', ')}]`
  return typeof value === 'object' ? `{ ${pairs(value).join(', ')} }` : JSON.stringify(value)
}

const pairs = table => Object.entries(table).filter(([, value]) => value !== undefined).map(([key, value]) => `${key} = ${toml(value)}`)

function binary () {
  assert.ok(process.env.CHUNKLOOM, 'set CHUNKLOOM to the path of the chunkloom binary')
  return process.env.CHUNKLOOM
}

class Environment {
  folder = fs.mkdtempSync(path.join(os.tmpdir(), 'chunkloom-minecraft-'))
  processes = []
  cleanups = []

  get servers () { return this.processes.filter(process => process instanceof Server) }

  path (name) { return path.join(this.folder, name) }

  /** Writes a scenario, given as dotted keys that add to the defaults, and returns its path. */
  scenario (settings) {
    const file = this.path(`scenario-${this.processes.length}.toml`)
    fs.writeFileSync(file, pairs({ ...DEFAULTS, ...settings }).join('\n'))
    return file
  }

  track (process) {
    this.processes.push(process)
    return process
  }

  /** Runs a command that opens the gateway, on a free port. */
  start (args, { viewDistance = DEFAULTS['world.view_distance'], variables } = {}) {
    return this.track(new Server(binary(), [...args, '--minecraft', 0, '--json'], variables)).ready(viewDistance)
  }

  serve (settings = {}, flags = [], variables = {}) {
    return this.start(['serve', this.scenario(settings), ...flags], { viewDistance: settings['world.view_distance'], variables })
  }

  /** Runs a command to its end, and returns its JSON. */
  async chunkloom (...args) { return JSON.parse(await this.track(new Process(binary(), [...args, '--json'])).ends(0, LONG_MS)) }

  /** Runs a judge, which must pass, and returns its last line. */
  async judge (script, ...args) {
    const output = await this.track(new Process(process.execPath, [path.join(__dirname, '..', script), ...args])).ends(0, LONG_MS)
    return output.trim().split('\n').at(-1)
  }

  async close () {
    this.servers.forEach(server => server.disconnectAll())
    this.cleanups.forEach(cleanup => cleanup())
    this.processes.forEach(({ child }) => child.kill('SIGKILL'))
    await until('the processes to end', () => this.processes.every(({ status }) => status !== null))
    fs.rmSync(this.folder, { recursive: true })
  }
}

function test (name, body) {
  nodeTest(name, async context => {
    const environment = new Environment()
    const problems = () => environment.servers.flatMap(server => server.problems()).slice(0, 10)
    try {
      await body(environment)
      for (const server of environment.servers) {
        if (server.status === null) await server.stop()
        assert.equal(server.status, 0, 'a server has crashed')
      }
      assert.deepEqual(problems(), [])
    } catch (error) {
      problems().forEach(problem => context.diagnostic(problem))
      environment.servers.forEach(server => context.diagnostic(`the server printed:\n${server.stderr.slice(-2000)}`))
      throw error
    } finally {
      await environment.close()
    }
  })
}

module.exports = { test, assert, until, sleep, SPAWN, LONG_MS }
