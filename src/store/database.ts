// Opening a database, and keeping a second writer out of it.

import { detailOf, show } from '../util/checks.js'
import { NearlandsError } from '../util/error.js'

/** What the store uses of an `abstract-level` database, such as one from the package `level`. */
export interface Database {
  open(): Promise<void>
  close(): Promise<void>
  iterator(options: { keyEncoding: 'utf8'; valueEncoding: 'view'; gte: string; lt: string }): {
    all(): Promise<[unknown, unknown][]>
  }
  batch(
    operations: ({ type: 'put'; key: string; value: Uint8Array } | { type: 'del'; key: string })[],
    options: { keyEncoding: 'utf8'; valueEncoding: 'view'; sync: boolean },
  ): Promise<void>
}

export type Operation = Parameters<Database['batch']>[0][number]

/** Fields that only some databases have: a sublevel its parent and prefix, and one in IndexedDB its name. */
interface Relatives {
  parent?: Database
  prefix?: string
  namePrefix?: string
  location?: string
}

export const ENCODINGS = { keyEncoding: 'utf8', valueEncoding: 'view' } as const
/** A page that is being reloaded holds its lock a moment longer than it is seen. */
const LOCK_WAIT_MS = 1500
const inUse = new WeakSet<Database>()
/** The last write of a world that has let go of a database. */
const lastWrites = new WeakMap<Database, Promise<void>>()

/** Lets another world have the database, once a last write has ended. */
export type LetGo = (lastWrite: Promise<void>) => void

export function refuseStore(problem: string, cause?: unknown): never {
  throw new NearlandsError('save', `this store cannot be opened: ${problem}. Nothing was changed`, { cause })
}

/** The last cause of an error, which is the one that names what went wrong. */
export function rootCauseOf(error: unknown): string {
  const cause = (error as Error | undefined)?.cause
  return cause ? rootCauseOf(cause) : detailOf(error)
}

/** A database and those that it is a sublevel of, from the outermost in. */
function familyOf(database: Database): Database[] {
  const { parent } = database as Relatives
  return parent ? [...familyOf(parent), database] : [database]
}

/** LevelDB locks its folder itself. IndexedDB has no lock, so a page takes a Web Lock. Returns what lets go of that. */
async function lockInBrowser(database: Database): Promise<() => void> {
  const { namePrefix, location } = familyOf(database)[0] as Relatives
  if (namePrefix === undefined) return () => {}
  if (!navigator.locks)
    refuseStore('only a secure page can keep a second tab out. Serve it over HTTPS, or from localhost')
  const name = `nearlands ${namePrefix}${location}${(database as Relatives).prefix ?? ''}`
  return new Promise((resolve, reject) => {
    const hold = (): Promise<void> => new Promise((release) => resolve(release))
    navigator.locks.request(name, { signal: AbortSignal.timeout(LOCK_WAIT_MS) }, hold).catch(reject)
  }).then(
    (release) => release as () => void,
    (error) => refuseStore(`another tab has ${show(location)} open. Close that one first`, error),
  )
}

export async function openAlone(database: Database): Promise<LetGo> {
  if (inUse.has(database)) refuseStore('another world has it. Call detachNearlands on that one first')
  inUse.add(database)
  try {
    await lastWrites.get(database)
    await database.open().catch((error) => {
      const isLocked = error?.cause?.code === 'LEVEL_LOCKED'
      refuseStore(
        isLocked ? `another process has it open (${rootCauseOf(error)}). Stop that one first` : rootCauseOf(error),
        error,
      )
    })
    const unlock = await lockInBrowser(database)
    return (lastWrite) => {
      inUse.delete(database)
      lastWrites.set(database, lastWrite.then(unlock))
    }
  } catch (error) {
    inUse.delete(database)
    throw error
  }
}

/** After a failed write LevelDB refuses all others, or appends them to a torn log, until it has been opened again. */
export async function reopen(database: Database): Promise<void> {
  const family = familyOf(database)
  await family[0].close()
  for (const member of family) await member.open()
}
