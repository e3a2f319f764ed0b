// The game's save: its own progress, around what nearlands stores.

import { createWorld } from 'bitecs'
import { attachNearlands, loadState, type SavedState, saveState, type Vector } from 'nearlands'
import { FRAMES } from '../art/sprites.js'
import { BEACON_COUNT } from '../land/survey.js'
import { FIRST_ZOOM } from './camera.js'
import { Position, placeOf } from './components.js'
import type { TreeData } from './land-kinds.js'
import type { Game, Progress } from './state.js'

const VERSION = 2

export interface Save {
  format: 'five-beacons'
  version: number
  seed: number
  hero: Vector
  zoom: number
  progress: Progress
  world: SavedState
}

export function writeSave(game: Game): string {
  const { seed, progress, hero } = game
  const save: Save = {
    format: 'five-beacons',
    version: VERSION,
    seed,
    hero: placeOf(hero),
    zoom: game.camera.zoom,
    progress,
    world: saveState(game),
  }
  return JSON.stringify(save)
}

const isCount = (value: unknown): boolean => Number.isSafeInteger(value) && (value as number) >= 0

function isProgress({ wood, felled, opened, met, seconds, rested, lit }: Progress): boolean {
  const flags = lit.length === BEACON_COUNT && lit.every((flag) => typeof flag === 'boolean')
  return flags && [wood, felled, opened, met].every(isCount) && [seconds, rested].every(Number.isFinite)
}

/** nearlands checks the shape of its part. What the kinds put into it is the game's to check. */
function fitsKinds({ saved, objects }: SavedState): boolean {
  const savedFits = saved.every(([key, value]) => {
    if (String(key).startsWith('pit:')) return isCount(value)
    const { felled, hits } = value as { felled: unknown[]; hits: unknown }
    return String(key).startsWith('region:') ? felled.every(isCount) : !String(key).startsWith('tree:') || isCount(hits)
  })
  const objectsFit = objects.every(({ kind, data }) => {
    if (kind === 'animal') return ['sheep', 'deer', 'fox', 'wisp'].includes(data as string)
    if (kind === 'pit') return true
    const { handle, sprite, scale } = data as TreeData
    return kind === 'tree' && isCount(handle) && sprite in FRAMES && scale > 0
  })
  return savedFits && objectsFit
}

/** Throws with the cause if the text is no whole save. */
export function readSave(text: string): Save {
  let save: Save | undefined
  let whole = false
  try {
    save = JSON.parse(text) as Save
    if (save.version === 1) save = { ...save, version: 2, zoom: FIRST_ZOOM, progress: { ...save.progress, rested: 0 } }
    const { format, version, seed, hero } = save
    const placed = [hero.x, hero.y, hero.z].every((metres) => typeof metres === 'number' && Math.abs(metres) < 1e9)
    whole = format === 'five-beacons' && version === VERSION && isCount(seed) && placed && Number.isFinite(save.zoom)
    whole &&= isProgress(save.progress) && fitsKinds(save.world)
    // A trial on a world that is thrown away, so that a save is known to open before a game is built on it.
    loadState(attachNearlands(createWorld(), { position: Position }), save.world)
  } catch {
    whole = false
  }
  if (save && whole) return save
  throw new Error((save?.version ?? 0) > VERSION ? 'it is from a newer version of the game' : 'it is damaged')
}
