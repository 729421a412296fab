// Bytes and frames. Knows nothing of what packets mean.
const zlib = require('zlib')

/** A broken rule. `rule` is the short name that reports use. */
class Fault extends Error {
  constructor (rule, message) {
    super(message)
    this.rule = rule
  }
}

function need (holds, rule, message) {
  if (!holds) throw new Fault(rule, message)
}

function varint (value) {
  const bytes = []
  for (value >>>= 0; value > 127; value >>>= 7) bytes.push(value & 127 | 128)
  return Buffer.from([...bytes, value])
}

const sized = bytes => Buffer.concat([varint(bytes.length), bytes])
const string = text => sized(Buffer.from(text))

/** Reads a buffer from the front. Running past its end breaks `rule`. */
class Reader {
  constructor (bytes, rule = 'parse') {
    Object.assign(this, { bytes, rule, at: 0 })
  }

  get left () { return this.bytes.length - this.at }
  u8 () { return this.take(1)[0] }
  i16 () { return this.take(2).readInt16BE() }
  i32 () { return this.take(4).readInt32BE() }
  sized () { return this.take(this.varint()) }
  string () { return this.sized().toString() }
  rest () { return this.take(this.left) }
  end (what) { need(this.left === 0, this.rule, `${this.left} bytes left over after ${what}`) }

  take (count) {
    need(count >= 0 && count <= this.left, this.rule, `needs ${count} bytes where ${this.left} are left`)
    return this.bytes.subarray(this.at, this.at += count)
  }

  varint () {
    for (let value = 0, shift = 0; shift < 35; shift += 7) {
      const byte = this.u8()
      value |= (byte & 127) << shift
      if (byte < 128) return value
    }
    throw new Fault(this.rule, 'a VarInt is longer than 5 bytes')
  }
}

/**
 * Returns a function that takes the socket's bytes and calls `onFrame` with each whole frame.
 * A frame for which `wanted(bytes, start)` is false is skipped at almost no cost.
 */
function splitter (onFrame, wanted = () => true) {
  let held = Buffer.alloc(0)
  let at = 0
  return bytes => {
    held = at < held.length ? Buffer.concat([held.subarray(at), bytes]) : bytes
    for (at = 0; ;) {
      let length = 0
      let start = at
      do {
        need(start - at < 3, 'frame', 'a frame length is longer than 3 bytes')
        if (start === held.length) return
        length |= (held[start] & 127) << 7 * (start - at)
      } while (held[start++] > 127)
      if (held.length < start + length) return
      at = start + length
      if (wanted(held, start)) onFrame(held.subarray(start, at))
    }
  }
}

/** Puts a packet in a frame. A negative threshold means that compression is off. */
function frame (packet, threshold) {
  if (threshold < 0) return sized(packet)
  if (packet.length < threshold) return sized(Buffer.concat([varint(0), packet]))
  return sized(Buffer.concat([varint(packet.length), zlib.deflateSync(packet)]))
}

/** Takes a packet out of a frame. The threshold rules are a proxy's; the game itself is laxer. */
function unframe (bytes, threshold) {
  if (threshold < 0) return bytes
  const reader = new Reader(bytes, 'compression')
  const size = reader.varint()
  if (size === 0) {
    need(reader.left < threshold, 'compression', `${reader.left} plain bytes, with a threshold of ${threshold}`)
    return reader.rest()
  }
  need(size >= threshold && size <= 8 << 20, 'compression', `${size} bytes deflated, with a threshold of ${threshold}`)
  let packet
  try {
    packet = zlib.inflateSync(reader.rest(), { maxOutputLength: 8 << 20 })
  } catch (error) {
    throw new Fault('compression', `not a zlib stream: ${error.message}`)
  }
  need(packet.length === size, 'compression', `declared ${size} bytes, inflated to ${packet.length}`)
  return packet
}

module.exports = { Fault, need, varint, sized, string, Reader, splitter, frame, unframe }
