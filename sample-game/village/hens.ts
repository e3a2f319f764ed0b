// Hens have strayed into the meadow. A pumpkin brings one home.
import type { World } from 'bitecs'
import { addObjects, destroyObject, findObjects, type Point } from 'nearlands'
import type { TileMap } from 'nearlands/formats'
import { randomFrom } from '../maths.js'
import { copyOf, modelOf } from './meadow.js'

export interface Basket {
  pumpkins: number
  hens: number
}

/** The yard shows this many at most. */
const FLOCK = 40

/** The nth hen that has come home stands in the yard. */
export function addHen(world: World, map: TileMap, yard: Point, nth: number): void {
  if (nth >= FLOCK) return
  const random = randomFrom(nth)
  const place = { x: yard.x + (random() - 0.5) * 220, y: yard.y + (random() - 0.5) * 70 }
  addObjects(world, [copyOf(modelOf(map, 'hen'), place)])
}

/** Returns what to tell the player, if a stray is at hand. */
export function feedStray(world: World, map: TileMap, yard: Point, basket: Basket, at: Point): string | undefined {
  const near = findObjects(world, { at, radius: 24, kinds: ['decoration'] })
  const stray = near.find(({ key }) => String(key).startsWith('stray'))
  if (stray?.key === undefined) return undefined
  if (basket.pumpkins === 0) return 'A stray hen! She would come home for a pumpkin.'
  destroyObject(world, stray.key)
  addHen(world, map, yard, basket.hens)
  basket.pumpkins--
  basket.hens++
  return 'She gobbles the pumpkin, and runs home to the village.'
}
