// It takes the classes as the game does, with their systems. The worker's side never imports this.

import { InstanceSet } from '../api/clusters.js'
import { Terrain } from '../api/patches.js'
import { isPlain, mapInside, type Packed } from './messages.js'

export function unpack(value: unknown): unknown {
  const { nearlandsTerrain, nearlandsInstances }: Packed = isPlain(value) ? value : {}
  if (nearlandsTerrain) return new Terrain(undefined, nearlandsTerrain)
  return nearlandsInstances ? new InstanceSet(undefined, nearlandsInstances) : mapInside(value, unpack)
}
