// The farm in the browser's storage: where the player is, around what nearlands stores.
import type { World } from 'bitecs'
import { loadState, type Point, saveState } from 'nearlands'

const KEY = 'nearlands-village'
const VERSION = 1

export interface Places {
  player: Point
  outside: Point
}

const isPlace = ({ x, y, z = 0 }: Point): boolean =>
  [x, y].every((at) => Number.isFinite(at) && Math.abs(at) < 1e9) && (z === 0 || z === 1)

/** A save that cannot be opened is kept aside, and the player is told. */
export function openSave(world: World, say: (message: string) => void): Places | undefined {
  let text: string | null = null
  try {
    text = localStorage.getItem(KEY)
    if (text === null) return undefined
    const save = JSON.parse(text)
    if (save.version !== VERSION || ![save.player, save.outside].every(isPlace)) throw new Error('Not this version.')
    loadState(world, save.world)
    return save
  } catch {
    if (text !== null && write(`${KEY}-aside`, text, say))
      say('Your farm could not be opened. It is kept aside in this browser.')
    return undefined
  }
}

function write(key: string, text: string, say: (message: string) => void): boolean {
  try {
    localStorage.setItem(key, text)
    return true
  } catch {
    say('This browser does not let the farm be saved.')
    return false
  }
}

export const writeSave = (world: World, places: Places, say: (message: string) => void): boolean =>
  write(KEY, JSON.stringify({ version: VERSION, ...places, world: saveState(world) }), say)
