import { report } from '../../core/context.js'
import { use } from '../../core/features.js'
import { isKey, type Key, type ObjectInput, type StreamObject } from '../../core/objects.js'
import {
  keeping,
  noParts,
  type Parts,
  packParts,
  type SavedLandscape,
  type SavedPlants,
  type SavedScatter,
  type SavedStamp,
  type SavedTileMap,
  takeParts,
} from '../../core/saved-parts.js'
import { detailOf, show } from '../../util/checks.js'
import { NearlandsError } from '../../util/error.js'
import { toJson } from '../../util/json.js'
import { checkKinds, checkObject, placeObjects } from '../objects/add.js'
import { expel, listWithEntities, runSave } from '../objects/despawn.js'
import { indexOfKey, setDestroyed } from '../objects/drop.js'
import { followMover } from '../objects/movers.js'
import { switching, switchLayer } from '../objects/parts/layers.js'
import { useStandIns } from '../objects/parts/stand-ins.js'
import type { Streaming } from '../objects/state.js'
import { describeObject, hasBit, MOVED, PERSISTENT, RESTORED } from '../objects/table.js'
import { readParts } from './read-parts.js'

/** What the player changed, as plain JSON. Keys lie in arrays, so that 7 and '7' differ and `__proto__` is ordinary. */
export interface SavedState {
  format: 'nearlands'
  version: number
  destroyed: Key[]
  /** Each key with what its kind's `save` returned. */
  saved: [Key, unknown][]
  /** Persistent objects, and movers that have moved. */
  objects: ObjectInput[]
  /** From version 2 on. `layersOff` is there once the game has switched a layer. */
  layersOff?: string[]
  landscapes?: SavedLandscape[]
  scatters?: SavedScatter[]
  /** From version 3 on. */
  tileMaps?: SavedTileMap[]
  stamps?: SavedStamp[]
  /** Each channel of a ground texture, by its name, a slash and r, g, b or a. */
  paint?: SavedLandscape[]
  plants?: SavedPlants[]
}

const VERSION = 3

/** Runs `save` for all that is spawned, and gathers every difference. An object whose data is no JSON is left out. */
export function takeSnapshot(streaming: Streaming): SavedState {
  const { table, differences } = streaming
  for (const request of listWithEntities(streaming)) {
    followMover(streaming, request)
    runSave(streaming, request)
  }
  const faults: [unknown, StreamObject][] = []
  const objects = [...differences.kept].flatMap((index) => {
    const object = describeObject(table, index)
    try {
      return [JSON.parse(toJson(`the data of object ${show(object.key)}, which this save leaves out,`, object))]
    } catch (error) {
      faults.push([error, object])
      return []
    }
  })
  const saved = Array.from(differences.saved, ([key, text]): [Key, unknown] => [key, JSON.parse(text)])
  const save: SavedState = {
    format: 'nearlands',
    version: VERSION,
    destroyed: [...differences.destroyed],
    saved,
    objects,
  }
  const kept = use(streaming.context, keeping)
  const parts = structuredClone(kept.parts)
  for (const keeper of kept.keepers) keeper.write(parts)
  Object.assign(save, packParts(parts))
  if (use(streaming.context, switching).touched) save.layersOff = [...table.layersOff] as string[]
  for (const [error, object] of faults) report(streaming.context, error, object)
  return save
}

function refuseSave(cause: string): never {
  throw new NearlandsError('save', `this save cannot be loaded: ${cause}. Nothing was changed`)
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
function copyLists(save: SavedState): SavedState {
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
  const { layersOff = [] } = copy
  if (!Array.isArray(layersOff) || layersOff.some((name) => typeof name !== 'string'))
    throw new Error('layersOff is not a list of names')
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

/** Takes all of a save or, with an error, none. */
export function restoreSnapshot(streaming: Streaming, save: unknown): void {
  const { table, context } = streaming
  const { destroyed, saved } = streaming.differences
  const header = checkHeader(save)
  if (streaming.entities.hasSpawned) refuseSave('this world has spawned objects; load it into a newly attached one')
  let lists: SavedState
  let parts: Parts
  try {
    lists = copyLists(header)
    checkKinds(table.kinds, lists.objects)
    parts = readParts(lists.version > 1 ? lists : noParts(), lists.version)
  } catch (error) {
    refuseSave(`it is damaged (${detailOf(error)})`)
  }
  takeParts(context, parts)
  // Where a save says nothing of layers, the game's own switches stand.
  use(context, switching).touched ||= lists.layersOff !== undefined
  for (const layer of lists.layersOff ? [...table.layersOff] : []) switchLayer(streaming, layer as string, true)
  for (const name of lists.layersOff ?? []) switchLayer(streaming, name, false)
  // What has moved takes its data and its layer from the map, if the game has added that already.
  for (const object of lists.objects) {
    const index = object.persistent ? 0 : indexOfKey(streaming, object.key as Key)
    if (!index || hasBit(table, index, RESTORED)) continue
    const { data, layer } = describeObject(table, index)
    Object.assign(object, { data, layer })
  }
  const clear = (key: Key): boolean => {
    const index = indexOfKey(streaming, key)
    const addedByGame = index !== 0 && !hasBit(table, index, RESTORED)
    if (index) expel(streaming, index)
    return addedByGame
  }
  for (const key of lists.destroyed) {
    setDestroyed(streaming, key, true)
    saved.delete(key)
    clear(key)
  }
  for (const [key, value] of lists.saved) {
    if (destroyed.has(key)) setDestroyed(streaming, key, false)
    saved.set(key, JSON.stringify(value))
  }
  const flags = lists.objects.map(
    ({ key, persistent }) => (persistent ? PERSISTENT : MOVED) | (clear(key as Key) ? 0 : RESTORED),
  )
  for (const { key } of lists.objects) if (destroyed.has(key as Key)) setDestroyed(streaming, key as Key, false)
  placeObjects(streaming, lists.objects, (i) => flags[i])
  useStandIns(streaming)
}
