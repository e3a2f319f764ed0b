// What outlasts the page: one save for each land in localStorage, and the dropped heightmap in IndexedDB.
import type { HeightmapOptions } from 'nearlands/formats'
import { announce } from './dom.js'

const PREFIX = 'five-beacons'

export interface Slot {
  read(): string | undefined
  write(text: string): void
  /** Whether another tab has written since this one last read or wrote. */
  changedElsewhere(): boolean
  /** Moves what is there to a key of its own. If that fails, the slot is never written. */
  setAside(): void
}

/** `land` is '' for the generated land. */
export function slotFor(land: string): Slot {
  const key = land ? `${PREFIX}:${land}` : PREFIX
  let writable = true
  let warned = false
  let known: string | undefined
  const attempt = <T>(work: () => T): T | undefined => {
    try {
      return work()
    } catch {
      if (!warned) announce('This browser does not let the game save, or its storage is full.')
      warned = true
      return undefined
    }
  }
  const stored = (): string | undefined => attempt(() => localStorage.getItem(key) ?? undefined)
  return {
    read: () => (known = stored()),
    write(text) {
      if (writable) attempt(() => localStorage.setItem(key, text))
      known = stored()
    },
    changedElsewhere: () => stored() !== known,
    setAside() {
      writable = false
      attempt(() => {
        const aside = `${key}:set-aside:${Date.now()}`
        localStorage.setItem(aside, localStorage.getItem(key) ?? '')
        localStorage.removeItem(key)
        writable = true
      })
    },
  }
}

const resultOf = <T>(request: IDBRequest<T>): Promise<T> =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result)
    request.onerror = () => reject(request.error)
  })

async function files(): Promise<IDBObjectStore> {
  const opening = indexedDB.open(PREFIX)
  opening.onupgradeneeded = () => opening.result.createObjectStore('files')
  return (await resultOf(opening)).transaction('files', 'readwrite').objectStore('files')
}

export interface MapFile {
  name: string
  bytes: Uint8Array
  /** What the player said of it, where the file itself does not tell. */
  answers?: HeightmapOptions
}

export const keptMapFile = async (): Promise<MapFile | undefined> =>
  files()
    .then((store) => resultOf(store.get('heightmap')))
    .catch(() => undefined)

export async function keepMapFile(file: MapFile | undefined): Promise<void> {
  try {
    await resultOf((await files()).put(file, 'heightmap'))
  } catch {
    if (file) announce('This browser cannot keep the heightmap. After a reload, drop it again to go on.')
  }
}
