// The trees, bushes and boulders of one region, which the hero can touch.
import { InstanceSet } from 'nearlands'
import { Sprite } from '../art/sprites.js'
import { mix, type Random, randomFrom } from '../maths.js'
import { type Ground, type Spot, spotOn, steepness } from './ground.js'
import { type Land, REGION_SIZE, TREE_LINE } from './land.js'

/** The custom floats of a plant. */
export const Plant = { sprite: 0, tint: 1, slopeX: 2, slopeY: 3, stride: 4 }
/** Metres from the eye. At the last that is drawn, these woods give way to the scattered ones. */
export const WOODS_LEVELS = [260, 480, 1200]
/** The last share of each level's distance, in which plants shrink away. */
export const FADE = 0.25
/** Tries along a region's side. */
export const TRIES = 68

function chooseTree(land: Land, { x, y, z }: Spot, random: Random): number {
  const variant = Math.floor(random() * 2)
  if (z > TREE_LINE - 25 - random() * 25) return Sprite.snowPine
  const stand = land.noise(x / 310 + 70, y / 310) + random() * 0.5 - 0.25
  if (stand < z / 55 - 1.05) return Sprite.pine + variant
  if (stand > 0.62) return random() < 0.65 ? Sprite.maple : Sprite.birch
  return random() < 0.1 ? Sprite.birch : Sprite.oak + variant
}

function choosePlant(land: Land, spot: Spot, random: Random): number | undefined {
  const chance = random()
  if (spot.bed < 0.4 || steepness(spot) > 1.05) return undefined
  if (chance < land.woods(spot.x, spot.y, spot.z) * 0.8) return chooseTree(land, spot, random)
  if (chance > (spot.z > TREE_LINE ? 0.975 : 0.99)) return Sprite.boulder + Math.floor(random() * 2)
  if (spot.z < 2 || spot.z > TREE_LINE) return undefined
  if (chance > 0.972) return spot.z < 45 && random() < 0.45 ? Sprite.cherry : chooseTree(land, spot, random)
  return chance > 0.91 ? Sprite.bush + Math.floor(random() * 2) : undefined
}

/** A save names felled trees by their handles, so each random number here must go on being drawn in its turn. */
export function plantWoods(land: Land, ground: Ground, column: number, row: number): InstanceSet {
  const random = randomFrom(land.seed, column, row, 1)
  const transforms: number[] = []
  const custom: number[] = []
  // One try in each cell of a fine grid, so that plants neither line up nor pile up.
  for (let cell = 0; cell < TRIES * TRIES; cell++) {
    const u = ((cell % TRIES) + random() * 0.9) * (REGION_SIZE / TRIES)
    const v = (Math.floor(cell / TRIES) + random() * 0.9) * (REGION_SIZE / TRIES)
    const spot = spotOn(ground, u, v)
    const sprite = choosePlant(land, spot, random)
    if (sprite === undefined) continue
    transforms.push(u, v, spot.z, mix(0.8, 1.35, random()), 0)
    custom.push(sprite, mix(0.78, 1.15, (random() + random()) % 1), spot.slopeX, spot.slopeY)
  }
  return new InstanceSet({
    layout: 'point',
    transforms,
    custom,
    customStride: Plant.stride,
    origin: ground.terrain.origin,
    // Wide and high enough for the largest tree, and for its shadow.
    box: [-6, -3, -1, 9, 7, 17],
    lodDistances: WOODS_LEVELS,
    lodFade: FADE,
  })
}
