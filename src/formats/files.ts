// What all readers share: limits, errors that name the file, and telling one sort of file from another.
import { messageOf, refuse } from '../spatial/checks.js'

export const DEFAULT_MAX_SAMPLES = 16_385 ** 2
export const DEFAULT_MAX_BYTES = 256 * 2 ** 20

export type Bytes = ArrayBuffer | ArrayBufferView

class FileError extends Error {}

/** Readers throw a bare cause. This puts the file's name before it, unless an inner file's name is there already. */
export function blame(name: string, error: unknown): Error {
  if (error instanceof FileError) return error
  const cause = messageOf(error).replace(/^nearlands: |\.$/g, '')
  return new FileError(`nearlands: cannot read ${name}: ${cause}.`, { cause: error })
}

export function asBytes(bytes: Bytes): Uint8Array {
  if (ArrayBuffer.isView(bytes)) return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength)
  return bytes instanceof ArrayBuffer
    ? new Uint8Array(bytes)
    : refuse('the bytes', bytes, 'an ArrayBuffer or a Uint8Array')
}

export const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength)

export class TooLarge extends Error {}

export function checkByteCount(count: number, maxBytes: number): void {
  if (count > maxBytes)
    throw new TooLarge(`it is larger than the limit of ${maxBytes} bytes. Raise maxBytes to allow it`)
}

export function checkGridSize(width: number, height: number, maxSamples: number): void {
  if (!Number.isInteger(width) || !Number.isInteger(height) || width < 1 || height < 1) {
    throw new Error(`its size is ${width} × ${height}, which is no size`)
  }
  if (width * height > maxSamples) {
    throw new Error(
      `its size, ${width} × ${height}, is past the limit of ${maxSamples} samples. Raise maxSamples to allow it`,
    )
  }
}

function encodingOf(bytes: Uint8Array): string {
  if ((bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] > 0 && bytes[1] === 0 && bytes[3] === 0)) return 'utf-16le'
  return (bytes[0] === 0xfe && bytes[1] === 0xff) || (bytes[0] === 0 && bytes[2] === 0) ? 'utf-16be' : 'utf-8'
}

/** The start of a file as text, however damaged, without a byte-order mark or leading space. */
export const headOf = (bytes: Uint8Array): string =>
  new TextDecoder(encodingOf(bytes)).decode(bytes.subarray(0, 1024)).trimStart()

export function decodeText(bytes: Uint8Array, warn: (warning: string) => void): string {
  const encoding = encodingOf(bytes)
  const declared = encoding === 'utf-8' ? /^<\?xml[^>]*encoding=["']([\w-]+)/.exec(headOf(bytes))?.[1] : undefined
  try {
    // Streaming lets a file that is cut inside a letter fail later, for being cut short.
    return new TextDecoder(declared && !/^utf/i.test(declared) ? declared : encoding, { fatal: true }).decode(bytes, {
      stream: true,
    })
  } catch {
    warn('it is not UTF-8, and was read as Windows-1252, so its names may be wrong')
    return new TextDecoder('windows-1252').decode(bytes)
  }
}

export const startsWith = (bytes: Uint8Array, magic: string, at = 0): boolean =>
  [...magic].every((letter, i) => bytes[at + i] === letter.charCodeAt(0))

export const isHtml = (bytes: Uint8Array): boolean =>
  /^(<\?xml[^>]*>\s*|<!--[^>]*>\s*)*<(!doctype\s+html|html|head|body|h1|title)\b/i.test(headOf(bytes))
export const HTML_PAGE = "it is an HTML page, most likely a server's error page. Check the address"

const FOREIGN: [magic: string, what: string][] = [
  ['PK\x03\x04', 'a ZIP archive. Unpack it first'],
  ['\x1f\x8b\x08', 'compressed with gzip. Unpack it first'],
  ['\xff\xd8\xff\xe0', 'a JPEG image'],
  ['\xff\xd8\xff\xe1', 'a JPEG image'],
  ['GIF8', 'a GIF image'],
  ['RIFF', 'a WebP image or another RIFF file'],
  ['%PDF', 'a PDF document'],
  ['version https://git-lfs', 'a Git LFS pointer. Run git lfs pull'],
]

/** Throws for an empty file, and for the usual things that arrive in a file's place. */
export function refuseForeign(bytes: Uint8Array): void {
  if (bytes.length === 0) throw new Error('it is empty')
  if (isHtml(bytes)) throw new Error(HTML_PAGE)
  for (const [magic, what] of FOREIGN) if (startsWith(bytes, magic)) throw new Error(`it is ${what}`)
}

export function joined(parts: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((sum, part) => sum + part.length, 0))
  let at = 0
  for (const part of parts) {
    whole.set(part, at)
    at += part.length
  }
  return whole
}
