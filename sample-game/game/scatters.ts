import { removeEntity } from 'bitecs'
import { addScatter } from 'nearlands'
import { createLand, REGION_SIZE, SNOW_LINE, TREE_LINE } from '../land/land.js'
import { FADE, TRIES, WOODS_LEVELS } from '../land/plants.js'
import { mix, smoothstep } from '../maths.js'
import type { Game, Settings, Tier } from './state.js'

// The plants that nobody touches: grass at the hero's feet, and woods to the horizon. The shader chooses their pictures.

export const TIERS: Tier[] = [
  {
    sight: 4200,
    grass: { density: 0.45, lodDistances: [55, 110], lodKeep: [1, 1 / 4] },
    wilds: { lodDistances: [WOODS_LEVELS[1], 1000, 1900, 3400], lodKeep: [1, 1 / 4, 1 / 16, 1 / 64] },
  },
  {
    sight: 16_000,
    grass: { density: 0.9, lodDistances: [65, 150], lodKeep: [1, 1 / 4] },
    wilds: { lodDistances: [WOODS_LEVELS[2], 2400, 4500, 7500], lodKeep: [1, 1 / 2, 1 / 8, 1 / 16] },
  },
  {
    sight: 32_000,
    grass: { density: 1.25, lodDistances: [80, 175], lodKeep: [1, 1 / 4] },
    wilds: { lodDistances: [WOODS_LEVELS[2], 3000, 5000, 8500, 13_500], lodKeep: [1, 1, 1 / 2, 1 / 8, 1 / 16] },
  },
]

export const tierFor = ({ tier }: Settings): Tier => TIERS[tier]

/** Replaces both scatters. They stream by themselves, and stay on the ground when it is dug. */
export function sow(game: Game, tier: Tier): void {
  const { landscape, builder, seed } = game
  const { woods, noise } = createLand({ seed })
  for (const eid of game.scatters) removeEntity(game, eid)
  game.tier = tier
  game.scatters = [
    addScatter(game, landscape, {
      ...tier.grass,
      batch: 'grass',
      box: [-0.8, -0.8, 0, 0.8, 0.8, 1.6],
      height: [0.15, SNOW_LINE - 25],
      slope: [0, 37],
      scale: [0.8, 1.35],
      mask({ x, y, z }) {
        const lush = noise(x / 13, y / 13) * 0.5 + 0.5
        if (z < 1.6) return z < 0.7 ? smoothstep(0.7, 1, lush) * 0.5 : 0
        return mix(0.25, 0.95, lush) * smoothstep(SNOW_LINE - 25, TREE_LINE - 40, z) * (1 - woods(x, y, z) * 0.7)
      },
      lodFade: FADE,
      seed,
      builder,
    }),
    addScatter(game, landscape, {
      ...tier.wilds,
      batch: 'wilds',
      box: [-9, -9, 0, 9, 9, 28],
      density: (TRIES / REGION_SIZE) ** 2 * 0.8,
      height: [1.8, TREE_LINE + 25],
      slope: [0, 46],
      scale: [0.8, 1.35],
      mask: ({ x, y, z }) => Math.max(woods(x, y, z), 0.02),
      lodFade: FADE,
      seed,
      builder,
    }),
  ]
}

/** How far from the eye the regions' own woods are drawn. */
export const woodsReach = ({ settings }: Game): number => tierFor(settings).wilds.lodDistances[0]
