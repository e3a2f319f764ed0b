// What grows where. Each square of land gets one InstanceSet.
import { InstanceSet, type InstanceSetOptions } from 'nearlands'
import { Sprite } from '../art/sprites.js'
import { mix, type Random, randomFrom, smoothstep } from '../maths.js'
import { buildGround, type Ground, type Spot, spotOn, steepness } from './ground.js'
import { type Land, MEADOW_SIZE, REGION_SIZE, SNOW_LINE, TREE_LINE } from './land.js'

/** The custom floats of a plant. Its rank, from 0 to 1, says how early it is left out with distance. */
export const Plant = { sprite: 0, light: 1, rank: 2, slopeX: 3, slopeY: 4, stride: 5 }

type Chooser = (spot: Spot, random: Random) => number | undefined

/** One try in each cell of a fine grid, so that plants neither line up nor pile up. */
function sow(
  ground: Ground,
  step: number,
  random: Random,
  choose: Chooser,
  options: Omit<InstanceSetOptions, 'transforms'>,
): InstanceSet {
  const { origin, samples, spacing } = ground.terrain
  const cells = Math.round(((samples - 1) * spacing) / step)
  const width = ((samples - 1) * spacing) / cells
  const transforms: number[] = []
  const custom: number[] = []
  for (let cell = 0; cell < cells * cells; cell++) {
    const u = ((cell % cells) + random() * 0.9) * width
    const v = (Math.floor(cell / cells) + random() * 0.9) * width
    const spot = spotOn(ground, u, v)
    const sprite = choose(spot, random)
    if (sprite === undefined) continue
    transforms.push(u, v, spot.z, mix(0.8, 1.35, random()), 0)
    custom.push(sprite, spot.light * mix(0.78, 1.15, random()), random(), spot.slopeX, spot.slopeY)
  }
  return new InstanceSet({ ...options, layout: 'point', transforms, custom, customStride: Plant.stride, origin })
}

function chooseTree(land: Land, { x, y, z }: Spot, random: Random): number {
  const variant = Math.floor(random() * 2)
  if (z > TREE_LINE - 25 - random() * 25) return Sprite.snowPine
  const stand = land.noise(x / 310 + 70, y / 310) + random() * 0.5 - 0.25
  if (stand < z / 55 - 1.05) return Sprite.pine + variant
  if (stand > 0.62) return random() < 0.65 ? Sprite.maple : Sprite.birch
  return random() < 0.1 ? Sprite.birch : Sprite.oak + variant
}

/** The same for the same seed and region: a save names felled trees by their handles. */
export function plantWoods(land: Land, ground: Ground, column: number, row: number): InstanceSet {
  const choose: Chooser = (spot, random) => {
    const chance = random()
    if (spot.bed < 0.4 || steepness(spot) > 1.05) return undefined
    if (chance < land.woods(spot.x, spot.y, spot.z) * 0.8) return chooseTree(land, spot, random)
    if (chance > (spot.z > TREE_LINE ? 0.975 : 0.99)) return Sprite.boulder + Math.floor(random() * 2)
    if (spot.z < 2 || spot.z > TREE_LINE) return undefined
    if (chance > 0.972) return spot.z < 45 && random() < 0.45 ? Sprite.cherry : chooseTree(land, spot, random)
    return chance > 0.91 ? Sprite.bush + Math.floor(random() * 2) : undefined
  }
  return sow(ground, REGION_SIZE / 68, randomFrom(land.seed, column, row, 1), choose, {
    // Wide and high enough for the largest tree, grown with distance, and for its shadow.
    box: [-6, -3, -1, 9, 7, 17],
    lodDistances: [180, 360, 620, 1000, 1600, 2500, Infinity],
  })
}

export function plantMeadow(land: Land, column: number, row: number, density: number): InstanceSet {
  const choose: Chooser = (spot, random) => {
    const { x, y, z, bed } = spot
    const chance = random()
    const lush = land.noise(x / 13, y / 13) * 0.5 + 0.5
    if (bed < 0.15 || steepness(spot) > 0.75) return undefined
    if (z < 1.6) return z < 0.7 && chance < smoothstep(0.7, 1, lush) * 0.5 ? Sprite.reed : undefined
    if (chance > mix(0.25, 0.95, lush) * smoothstep(SNOW_LINE - 25, TREE_LINE - 40, z)) return undefined
    if (random() < land.woods(x, y, z)) return random() < 0.3 ? Sprite.fern : undefined
    const bloom = land.noise(x / 27 + 20, y / 27)
    if (random() > smoothstep(0.25, 0.8, Math.abs(bloom)) * 0.7 + 0.02) return Sprite.tuft + Math.floor(random() * 2)
    return Sprite.flower + (bloom > 0 ? 0 : 2) + +(land.noise(x / 70, y / 70 + 20) + random() * 0.4 > 0.2)
  }
  const ground = buildGround(land, column * MEADOW_SIZE, row * MEADOW_SIZE, MEADOW_SIZE)
  return sow(ground, 0.9, randomFrom(land.seed, column, row, 2), choose, {
    box: [-0.8, -0.5, 0, 0.8, 0.8, 1.6],
    lodDistances: [45, 70, 110, 175],
    density,
  })
}
