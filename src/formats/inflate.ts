import { Gunzip, Unzlib } from 'fflate'
import { Decompress as Unzstd } from 'fzstd'
import { messageOf } from '../spatial/checks.js'
import { viewOf } from './files.js'

export type Compression = 'zlib' | 'gzip' | 'zstd'

const STREAMS = { zlib: Unzlib, gzip: Gunzip, zstd: Unzstd }
/** The window of zstd's highest level. A frame that asks for more, and for more than its data, is hostile or damaged. */
const ZSTD_WINDOW_LIMIT = 2 ** 27
const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  let value = byte
  for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0xedb88320 : 0)
  return value
})

// fflate skips both checksums, without which one wrong bit would be a silent misread.
function crc32(sum: number, bytes: Uint8Array): number {
  let value = ~sum
  for (let i = 0; i < bytes.length; i++) value = CRC_TABLE[(value ^ bytes[i]) & 255] ^ (value >>> 8)
  return ~value
}

function adler32(sum: number, bytes: Uint8Array): number {
  let low = sum & 0xffff
  let high = sum >>> 16
  for (let start = 0; start < bytes.length; start += 2048) {
    for (let i = start; i < Math.min(start + 2048, bytes.length); i++) {
      low += bytes[i]
      high += low
    }
    low %= 65521
    high %= 65521
  }
  return (high << 16) | low
}

function zstdWindow(bytes: Uint8Array): number {
  if (!(bytes[4] & 32)) return 2 ** (10 + (bytes[5] >> 3))
  // A single segment's window is its content's size, which follows the dictionary's id.
  const at = 5 + [0, 1, 2, 4][bytes[4] & 3]
  return bytes.subarray(at, at + (1 << (bytes[4] >> 6))).reduceRight((size, byte) => size * 256 + byte, 0)
}

/** Unpacks in small steps, and stops as soon as there is more than `limit`. Returns the number of bytes. */
export function inflate(
  bytes: Uint8Array,
  compression: Compression,
  limit: number,
  take?: (part: Uint8Array) => void,
): number {
  let length = 0
  let sum = compression === 'zlib' ? 1 : 0
  try {
    if (compression === 'zstd' && zstdWindow(bytes) > Math.max(limit, ZSTD_WINDOW_LIMIT))
      throw new Error('its window is too large')
    const stream = new STREAMS[compression]((part: Uint8Array) => {
      length += part.length
      if (length > limit) throw new Error()
      if (compression !== 'zstd') sum = (compression === 'zlib' ? adler32 : crc32)(sum, part)
      take?.(part)
    })
    for (let at = 0; at < bytes.length; ) {
      // Deflate grows at most 1,032-fold, so one step overshoots by a megabyte at most. zstd reports each block.
      const end = at + Math.min(Math.max((limit - length) / 1024, 1024), 65536)
      stream.push(bytes.subarray(at, Math.ceil(end)), end >= bytes.length)
      at = Math.ceil(end)
    }
    const stored =
      compression === 'zlib'
        ? viewOf(bytes).getInt32(bytes.length - 4)
        : compression === 'gzip'
          ? viewOf(bytes).getInt32(bytes.length - 8, true)
          : 0
    if (sum !== stored) throw new Error('its checksum is wrong')
  } catch (error) {
    if (length > limit)
      throw new Error(`its ${compression} data unpacks to more than the ${limit} bytes that its size declares`)
    throw new Error(`its ${compression} data is damaged or cut short (${messageOf(error)})`)
  }
  return length
}
