// Makes instance sets and terrains of a worker's results. The worker's side never imports this.

import { InstanceSet } from '../kernels/clusters/instance-set.js'
import { Terrain } from '../kernels/terrain/terrain.js'
import { isPlain, mapInside, type Packed } from './messages.js'

export function unpack(value: unknown): unknown {
  const { nearlandsTerrain, nearlandsInstances }: Packed = isPlain(value) ? value : {}
  if (nearlandsTerrain) return new Terrain(undefined, nearlandsTerrain)
  return nearlandsInstances ? new InstanceSet(undefined, nearlandsInstances) : mapInside(value, unpack)
}
