// What the examples print, both in this checkout and in a game that has installed the package.
import { expect } from 'vitest'

export const QUICK_START = [
  'spawn chest-0 at x = 0 with chest.png',
  'spawn chest-1 at x = 200 with chest.png',
  'despawn chest-0',
  'spawn chest-2 at x = 400 with chest.png',
  'despawn chest-1',
]

export const TERRAIN = [
  expect.stringMatching(/^[1-9]\d{2,} triangles to draw$/),
  'the summit is 300 high',
  'where nothing is loaded, the height is NaN',
  'an arrow flies 400 and lands at x = 1600',
]

export const FORMATS = [
  '9 × 5 samples make 2 × 1 patches, 120 wide',
  'Old Mill is a house at 32, 16',
  'Ada is a villager at 8, 56',
  'opened harbour.tmx',
  'spawned 8 tiles of ground',
  'spawned Gull, a boat at 1072, 16',
]

export const WORKER_JOBS = ['4 patches, and the ground is 20 high']
