import type { World } from 'bitecs'
import { messageOf, show } from '../spatial/checks.js'
import { withHooks } from './calls.js'
import { toJson } from './json.js'
import { findRow, isKey } from './key-index.js'
import { kindIndex } from './kinds.js'
import { runSave } from './lives.js'
import { followMover } from './movers.js'
import { addRow, checkObject } from './object-table.js'
import { expel } from './objects.js'
import { MOVED, objectOfRow, PERSISTENT, RESTORED } from './rows.js'
import { stateOf, type WorldState } from './state.js'
import type { Key, ObjectInput } from './types.js'

/** What the player changed, as plain JSON. Keys lie in arrays, so that 7 and '7' differ and `__proto__` is ordinary. */
export interface SavedState {
  format: 'nearlands'
  version: number
  destroyed: Key[]
  /** Each key with what its kind's `save` returned. */
  saved: [Key, unknown][]
  /** Persistent objects, and movers that have moved. */
  objects: ObjectInput[]
}

const VERSION = 1

function snapshot(state: WorldState): SavedState {
  for (const live of [...state.lives]) {
    if (!live) continue
    followMover(state, live)
    runSave(state, live)
  }
  return {
    format: 'nearlands',
    version: VERSION,
    destroyed: [...state.destroyed],
    saved: Array.from(state.saved, ([key, text]) => [key, JSON.parse(text)]),
    objects: Array.from(state.keptRows, (row) => {
      const object = objectOfRow(state, row)
      return JSON.parse(toJson(`the data of object ${show(object.key)}`, object))
    }),
  }
}

/** Runs `save` for all that is spawned, and returns every difference from the world as the game adds it. */
export function saveState(world: World): SavedState {
  let result: SavedState | undefined
  withHooks(stateOf(world), (state) => {
    result = snapshot(state)
  })
  return result as SavedState
}

function refuseSave(cause: string): never {
  throw new Error(`nearlands: this save cannot be loaded: ${cause}. Nothing was changed.`)
}

function checkHeader(input: unknown): SavedState {
  if (typeof input === 'string') refuseSave('it is a string; pass it through JSON.parse first')
  if (input === null || input === undefined) refuseSave(`it is ${input}; without a save, leave the call out`)
  const save = input as SavedState
  if (save.format !== 'nearlands') refuseSave('it lacks "format": "nearlands", so it did not come from saveState')
  if (!Number.isInteger(save.version) || save.version < 1)
    refuseSave(`it is damaged (its version is ${show(save.version)})`)
  if (save.version > VERSION) refuseSave(`its version is ${save.version}, newer than ${VERSION}; upgrade nearlands`)
  return save
}

/** Checks the lists of a save and copies them, so that the caller's object is never shared. */
function copyLists(save: SavedState): Pick<SavedState, 'destroyed' | 'saved' | 'objects'> {
  for (const list of ['destroyed', 'saved', 'objects'] as const) {
    if (!Array.isArray(save[list])) throw new Error(`${list} is ${show(save[list])}, not an array`)
  }
  const copy: SavedState = JSON.parse(toJson('it', save))
  const checkKeys = (list: string, keys: unknown[]): void => {
    const seen = new Set<unknown>(list === 'destroyed' ? [] : copy.destroyed)
    for (const key of keys) {
      if (!isKey(key)) throw new Error(`${list} holds ${show(key)} where a key should be`)
      if (seen.has(key)) throw new Error(`${list} holds the key ${show(key)}, which stands twice`)
      seen.add(key)
    }
  }
  copy.saved.forEach((entry, index) => {
    if (!Array.isArray(entry) || entry.length !== 2) throw new Error(`saved entry ${index} is no [key, value] pair`)
  })
  copy.objects.forEach(checkObject)
  checkKeys('destroyed', copy.destroyed)
  checkKeys(
    'saved',
    copy.saved.map(([key]) => key),
  )
  checkKeys(
    'objects',
    copy.objects.map(({ key }) => key),
  )
  return copy
}

/** Takes all of a save or, with an error, none. Call it before anything has spawned, before or after `addObjects`. */
export function loadState(world: World, save: unknown): void {
  const state = stateOf(world)
  const header = checkHeader(save)
  if (state.hasSpawned) refuseSave('this world has spawned objects; load it into a newly attached one')
  let lists: ReturnType<typeof copyLists>
  try {
    lists = copyLists(header)
    for (const object of lists.objects) kindIndex(state, object.kind)
  } catch (error) {
    refuseSave(`it is damaged (${messageOf(error).replace(/^nearlands: |\.$/g, '')})`)
  }
  withHooks(state, () => {
    const clear = (key: Key): boolean => {
      const row = findRow(state.rows.keys, key)
      const addedByGame = row !== 0 && !(state.rows.flags[row] & RESTORED)
      if (row) expel(state, row)
      return addedByGame
    }
    for (const key of lists.destroyed) {
      state.destroyed.add(key)
      state.saved.delete(key)
      clear(key)
    }
    for (const [key, value] of lists.saved) {
      state.destroyed.delete(key)
      state.saved.set(key, JSON.stringify(value))
    }
    for (const object of lists.objects) {
      state.destroyed.delete(object.key as Key)
      addRow(state, object, (object.persistent ? PERSISTENT : MOVED) | (clear(object.key as Key) ? 0 : RESTORED), 0)
    }
  })
}
