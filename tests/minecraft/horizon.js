// One client with Voxy World Gen V2, which reads until it has a number of distant chunks, and says how fast they came.
const { Client } = require('./lib/client')
const { sleep } = require('./lib/link')
const { MOD } = require('./lib/voxy')
const { Reader } = require('./lib/wire')

const [port, wanted] = process.argv.slice(2).map(Number)
if (!(port > 0 && wanted > 0)) {
  console.error('usage: node horizon.js PORT CHUNKS')
  process.exit(2)
}

class Watcher extends Client {
  distant = new Set()
  longestQueue = 0

  receive (name, packet) {
    super.receive(name, packet)
    if (packet.channel !== `${MOD}:lod_data`) return
    const reader = new Reader(packet.data)
    reader.string()
    this.distant.add(reader.take(8).toString('hex'))
    this.beganAt ??= performance.now()
    this.longestQueue = Math.max(this.longestQueue, this.voxy.queue.length)
  }
}

function report (rule, message) {
  console.error(`${rule}: ${message}`)
  process.exit(1)
}

async function main () {
  const client = new Watcher({ port, name: 'horizon', knowsPacks: true, voxy: true, report })
  while (client.distant.size < wanted) await sleep(10)
  const { sections } = client.voxy
  const seconds = (performance.now() - client.beganAt) / 1000
  console.log(JSON.stringify({ sections, seconds, sections_per_s: sections / seconds, longest_queue: client.longestQueue }))
  client.close()
}

main()
