// Decoded blocks of heights or of pixels, each fetched once while it is needed.

/** A pixel is its r, g, b and a, from the lowest byte up. */
export type Block = Float32Array | Uint32Array | undefined

interface Entry {
  readonly block: Promise<Block>
  readonly controller: AbortController
  waiting: number
  /** 0 until it has loaded. */
  bytes: number
}

export type BlockCache = (
  key: string,
  load: (signal: AbortSignal) => Promise<Block>,
  signal?: AbortSignal,
) => Promise<Block>

export const DEFAULT_CACHE_BYTES = 64 * 2 ** 20
/** What it costs to remember a block, be it missing. */
const ENTRY_BYTES = 256

/** The least recently used go first. A load is aborted once all who wait for it have given up, and a failure is not kept. */
export function createBlockCache(maxBytes: number): BlockCache {
  const entries = new Map<string, Entry>()
  let held = 0
  const forget = (key: string, entry: Entry): void => {
    if (entries.get(key) === entry && entries.delete(key)) held -= entry.bytes
  }
  const start = (key: string, load: Parameters<BlockCache>[1]): Entry => {
    const controller = new AbortController()
    const entry = { block: load(controller.signal), controller, waiting: 0, bytes: 0 }
    const keep = (block: Block): void => {
      if (entries.get(key) !== entry) return
      entry.bytes = ENTRY_BYTES + (block?.byteLength ?? 0)
      held += entry.bytes
      for (const [oldest, other] of entries) if (held > maxBytes && other.bytes > 0) forget(oldest, other)
    }
    entry.block.then(keep, () => forget(key, entry))
    return entry
  }
  return (key, load, signal) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted()
      const entry = entries.get(key) ?? start(key, load)
      const giveUp = (): void => {
        reject(signal?.reason)
        if (--entry.waiting > 0 || entry.bytes > 0) return
        forget(key, entry)
        entry.controller.abort()
      }
      entries.delete(key)
      entries.set(key, entry)
      entry.waiting++
      signal?.addEventListener('abort', giveUp)
      entry.block.then(resolve, reject).finally(() => signal?.removeEventListener('abort', giveUp))
    })
}
