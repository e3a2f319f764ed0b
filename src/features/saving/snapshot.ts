import { use } from '../../core/features.js'
import { isKey, type Key, type ObjectInput } from '../../core/objects.js'
import type { Page } from '../../core/pages.js'
import { recording } from '../../core/records.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import { rectangle } from '../../kernels/spatial/rectangle.js'
import { detailOf, show } from '../../util/checks.js'
import { NearlandsError } from '../../util/error.js'
import { toJson } from '../../util/json.js'
import { checkKinds, checkObject } from '../objects/add.js'
import { keepSaved, saveSpawned } from '../objects/despawn.js'
import { destroyKey, freeKey, putBack } from '../objects/parts/destroyed.js'
import { copyOfObject, takeObjects } from '../objects/parts/kept.js'
import { switching, takeSwitches } from '../objects/parts/layers.js'
import { edgesOf, isArea } from '../objects/parts/object-records.js'
import { recordingObjects } from '../objects/parts/records.js'
import type { Streaming } from '../objects/state.js'
import type { Parts, SavedLandscape, SavedPlants, SavedScatter, SavedStamp, SavedTileMap } from './parts.js'
import { noParts, packParts } from './parts.js'
import { readParts } from './read-parts.js'
import { takeParts } from './take-parts.js'
import { writeParts } from './write-parts.js'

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
  /** From version 4 on. Each is a count of keys in `destroyed`, in their order, and the four edges of the ground where those stood, if that is known. */
  destroyedAt?: number[][]
}

const VERSION = 4

/** Runs `save` for all that is spawned, and gathers every difference. An object whose data is no JSON is left out. */
export function takeSnapshot(streaming: Streaming): SavedState {
  const { context, table, differences } = streaming
  const { pages, areas } = use(context, recordingObjects)
  saveSpawned(streaming)
  const destroyed = [...pages.byCell.values()]
  const placeOf = (page: Page<Key>): number[] => {
    const area = areas.get(page)
    return area ? [page.ids.length, ...edgesOf(area)] : [page.ids.length]
  }
  const save: SavedState = {
    format: 'nearlands',
    version: VERSION,
    destroyed: destroyed.flatMap(({ ids }) => ids),
    ...(destroyed.length > 0 && { destroyedAt: destroyed.map(placeOf) }),
    saved: Array.from(differences.saved, ([key, text]): [Key, unknown] => [key, JSON.parse(text)]),
    objects: [],
    ...packParts(writeParts(use(context, recording))),
  }
  if (use(context, switching).touched) save.layersOff = [...table.layersOff] as string[]
  // Last, since `onError` may hear of one and change the world.
  const kept = [...differences.kept]
  save.objects = kept.flatMap((index) => (differences.kept.has(index) ? copyOfObject(streaming, index) : []))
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
  const { destroyedAt = [] } = copy
  const isRun = (run: unknown): boolean =>
    Array.isArray(run) && Number.isInteger(run[0]) && run[0] >= 0 && (run.length === 1 || isArea(run.slice(1)))
  if (!Array.isArray(destroyedAt) || !destroyedAt.every(isRun))
    throw new Error('destroyedAt is not a list of counts and areas')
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

/** By place in `destroyed`. Where a game has edited that list, so that the counts no longer fit, none is known. */
function areasOfDestroyed({ destroyed, destroyedAt = [] }: SavedState): (Rectangle | undefined)[] {
  if (destroyedAt.reduce((sum, [count]) => sum + count, 0) !== destroyed.length) return []
  return destroyedAt.flatMap(([count, ...edges]) =>
    new Array(count).fill(isArea(edges) ? rectangle(...edges) : undefined),
  )
}

/** Takes all of a save or, with an error, none. */
export function restoreSnapshot(streaming: Streaming, save: unknown): void {
  const { table, context } = streaming
  const destroyed = use(context, recordingObjects)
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
  if (lists.layersOff) takeSwitches(streaming, lists.layersOff)
  const areas = areasOfDestroyed(lists)
  for (const [i, key] of lists.destroyed.entries()) destroyKey(destroyed, key, areas[i])
  for (const [key, value] of lists.saved) {
    if (destroyed.pages.byId.has(key)) {
      freeKey(destroyed, key)
      putBack(streaming, key)
    }
    keepSaved(streaming, key, JSON.stringify(value))
  }
  takeObjects(destroyed, lists.objects)
  streaming.parts.tileMaps?.noteLoaded()
}
