// WebP, by libwebp. A canvas would not do: it may change the colours, and Node has none.
import { checkGridSize, startsWith, viewOf } from '../files.js'
import type { Image } from './colours.js'

interface Decoder {
  /** Null for a file that it cannot read. */
  decode(bytes: Uint8Array): { data: Uint8ClampedArray; width: number; height: number } | null
}

let decoder: Promise<Decoder> | undefined

export const isWebp = (bytes: Uint8Array): boolean => startsWith(bytes, 'RIFF') && startsWith(bytes, 'WEBP', 8)

/** The package's own `decode` would keep a failed download for good, and not tell it from a damaged file. */
async function loadDecoder(): Promise<Decoder> {
  const { default: createDecoder } = await import('@jsquash/webp/codec/dec/webp_dec.js')
  // The decoder fetches its own code, which Node cannot do from a file.
  const node = (globalThis as { process?: NodeJS.Process }).process?.getBuiltinModule
  const path = node?.('node:module')
    .createRequire(import.meta.url)
    .resolve('@jsquash/webp/codec/dec/webp_dec.wasm')
  const wasmBinary = node && path ? new Uint8Array(node('node:fs').readFileSync(path)).buffer : undefined
  return createDecoder({ wasmBinary })
}

/** From the header of its picture: fourteen bits each, and less one if it is lossless (RFC 9649, 3.4; RFC 6386, 9.1). */
function sizeOf(bytes: Uint8Array, mayBeLossy: boolean): [number, number] {
  const view = viewOf(bytes)
  for (let at = 12; at + 13 <= bytes.length; at += 8 + Math.ceil(view.getUint32(at + 4, true) / 2) * 2) {
    const size = view.getUint32(at + 9, true)
    if (startsWith(bytes, 'VP8L', at)) return [(size & 0x3fff) + 1, ((size >> 14) & 0x3fff) + 1]
    if (!startsWith(bytes, 'VP8 ', at)) continue
    if (!mayBeLossy) throw new Error('it is a lossy WebP, whose colours are no longer heights. Save it losslessly')
    if (at + 18 <= bytes.length) return [view.getUint16(at + 14, true) & 0x3fff, view.getUint16(at + 16, true) & 0x3fff]
  }
  throw new Error('it is a WebP image that is cut short, or animated')
}

export async function decodeWebp(bytes: Uint8Array, maxSamples: number, mayBeLossy = false): Promise<Image> {
  checkGridSize(...sizeOf(bytes, mayBeLossy), maxSamples)
  decoder ??= loadDecoder()
  const loaded = await decoder.catch((cause) => {
    decoder = undefined
    throw new Error('the WebP decoder could not be downloaded. Check the network', { cause })
  })
  const image = loaded.decode(bytes)
  if (!image) throw new Error('it is a WebP image that is damaged')
  return { data: image.data, width: image.width, height: image.height, channels: 4, bits: 8 }
}
