// The farm in a store, in the browser's IndexedDB. The library keeps the tiles and the hens, and the game adds one record.
import type { World } from 'bitecs'
import { Level } from 'level'
import { loadState, type Point, savedOf, setSaved } from 'nearlands'
import { attachStore, flushStore } from 'nearlands/store'

const NAME = 'nearlands-village'
const FARMER = 'farmer'

export interface Farmer {
  player: Point
  outside: Point
  pumpkins: number
  hens: number
}

export interface Farm {
  readonly farmer: Farmer | undefined
  save(farmer: Farmer): void
}

const isPlace = ({ x, y, z = 0 }: Point): boolean =>
  [x, y].every((at) => Number.isFinite(at) && Math.abs(at) < 1e9) && (z === 0 || z === 1)

/** Version 1 of the save was one text in `localStorage`. It stays there as it is. */
function openFirstVersion(world: World, say: (message: string) => void): Farmer | undefined {
  try {
    const text = localStorage.getItem(NAME)
    if (text === null) return undefined
    const { version, player, outside, world: state } = JSON.parse(text)
    if (version !== 1 || !isPlace(player) || !isPlace(outside)) throw new Error('It is not of this version.')
    loadState(world, state)
    return { player, outside, pumpkins: 0, hens: 0 }
  } catch {
    say('Your earlier farm could not be opened. It is kept aside in this browser.')
    return undefined
  }
}

/** Rejects while another tab has the farm, so that neither overwrites the other. */
export async function openFarm(world: World, say: (message: string) => void): Promise<Farm> {
  let hasStore = true
  try {
    await attachStore(world, new Level(NAME))
  } catch (error) {
    if (String(error).includes('another tab'))
      throw new Error('your farm is open in another tab. Close that, and reload')
    hasStore = false
    say('This browser does not let the farm be saved.')
  }
  const stored = savedOf<Farmer>(world, FARMER)
  const earlier = stored ? undefined : openFirstVersion(world, say)
  function save(farmer: Farmer): void {
    setSaved(world, FARMER, farmer)
    if (hasStore) flushStore(world).catch(() => say('The farm could not be saved.'))
  }
  if (earlier) save(earlier)
  return { farmer: stored ?? earlier, save }
}
