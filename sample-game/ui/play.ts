// One game on one land, from opening its save to closing it.

import { detachNearlands } from 'nearlands'
import { Position } from '../game/components.js'
import { createGame } from '../game/game.js'
import { readSave, type Save, writeSave } from '../game/save.js'
import type { Game, Settings } from '../game/state.js'
import { createLandBuilder } from '../land/builder.js'
import { announce, messageOf } from './dom.js'
import { createHud } from './hud.js'
import { type MapFile, type Slot, slotFor } from './storage.js'

/** The land of a first visit. */
const FIRST_SEED = 4
const SAVE_SECONDS = 5

export interface Play {
  game: Game
  /** The heightmap that it is played on, if any. */
  file: MapFile | undefined
  /** Brings the page up to date, and saves when that is due. */
  update(): void
  save(): void
  /** If another window has played on meanwhile, stops saving and returns true. */
  giveWay(): boolean
  end(): void
}

export interface PlayOptions {
  settings: Settings
  /** Plays on this heightmap, not on the generated land. */
  file?: MapFile
  /** Starts anew on this seed, whatever is saved. */
  newSeed?: number
}

/** FNV-1a, so that the same file finds its save again under any name. */
const fingerprintOf = (bytes: Uint8Array): string =>
  (bytes.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5) >>> 0).toString(36)

/** Changes when the player does something, but not when time merely passes. */
const deedsOf = ({ hero, camera, progress }: Game): string =>
  JSON.stringify([Position.x[hero], Position.y[hero], camera.zoom, { ...progress, seconds: 0 }])

function setAside(slot: Slot, cause: string): undefined {
  slot.setAside()
  announce(`Your save was not opened: ${cause}. It is kept aside in this browser, and a new game begins.`)
}

function openSave(slot: Slot): Save | undefined {
  const text = slot.read()
  try {
    return text === undefined ? undefined : readSave(text)
  } catch (error) {
    return setAside(slot, messageOf(error))
  }
}

/** Rejects, with nothing changed, if the heightmap cannot be used. `makeRoom` ends the game before, once that is sure. */
export async function beginPlay({ settings, file, newSeed }: PlayOptions, makeRoom: () => void): Promise<Play> {
  const map = file && (await import('./read-map.js').then(({ readMap }) => readMap(file)))
  const slot = slotFor(file ? fingerprintOf(file.bytes) : '')
  const seed = newSeed ?? openSave(slot)?.seed ?? FIRST_SEED
  const builder = createLandBuilder({ seed, map })
  const survey = await builder.run('survey', undefined).catch((error) => {
    builder.terminate()
    throw error
  })
  makeRoom()

  // Read only now, since the game before may have been on this very land.
  const opened = openSave(slot)
  const game = createGame({ builder, seed, survey, settings, save: newSeed === undefined ? opened : undefined })
  const updateHud = createHud(game)
  let savedAt = 0
  let outdated = false
  let written = opened && newSeed === undefined ? deedsOf(game) : ''
  const giveWay = (): boolean => (outdated ||= slot.changedElsewhere())
  // A window in which nobody plays writes nothing, and so does one that another has overtaken.
  const save = (): void => {
    if ((game.changed || deedsOf(game) !== written) && !giveWay()) slot.write(writeSave(game))
    written = deedsOf(game)
    savedAt = game.time
    game.changed = false
  }
  return {
    game,
    file,
    save,
    giveWay,
    update() {
      updateHud()
      if (game.changed || game.time > savedAt + SAVE_SECONDS) save()
    },
    end() {
      save()
      game.ended = true
      detachNearlands(game)
      builder.terminate()
    },
  }
}
