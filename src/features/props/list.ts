// Props one at a time, as colliders need them.

import type { Key } from '../../core/objects.js'
import { createFullPose, type Quaternion } from '../../kernels/clusters/pose.js'
import { acrossAxis, fromGround } from '../../kernels/spatial/axes.js'
import type { Vector } from '../../kernels/spatial/box.js'
import { boxOver, type Rectangle } from '../../kernels/spatial/rectangle.js'
import { IdList } from '../../util/id-list.js'
import { findObjectsInBox } from '../objects/find.js'
import { describeObject, isLayerOff, isPresent } from '../objects/table.js'
import { groundU, groundV } from './cells.js'
import { groundOfProp, ownHeightOf } from './ground.js'
import { askPose } from './instances.js'
import { type Placing, type PropKind, propKindOf } from './state.js'

/** A prop as it is drawn: `x`, `y` and `z` include the ground. */
export interface Prop<Data = unknown> {
  key: Key | undefined
  kind: string
  data: Data
  x: number
  y: number
  z: number
  quaternion: Quaternion
  /** Its scale along each of its own axes, and the greatest of those. */
  scales: Vector
  scale: number
}

const pose = /* @__PURE__ */ createFullPose()

/** Undefined while it has no ground, or a bad pose. */
export function describeProp(placing: Placing, kind: PropKind, index: number): Prop | undefined {
  const height = groundOfProp(placing, kind, index) + ownHeightOf(placing, index)
  const { key, data } = describeObject(placing.streaming.table, index)
  if (Number.isNaN(height) || !askPose(placing, kind, index, pose)) return undefined
  const [x, y, z, w] = pose.quaternion
  return {
    key,
    kind: kind.record.name,
    data,
    ...fromGround(placing.context.settings.up, groundU(placing, index), groundV(placing, index), height),
    quaternion: { x, y, z, w },
    scales: { x: pose.scales[0], y: pose.scales[1], z: pose.scales[2] },
    scale: Math.max(...pose.scales.map(Math.abs)),
  }
}

/** The props of some kinds that stand in an area, hidden or not. One on its far edges is the next area's. */
export function propsIn(placing: Placing, kinds: readonly string[], area: Rectangle): Prop[] {
  const { table } = placing.streaming
  const { up } = placing.context.settings
  const box = Float64Array.from(boxOver(area, acrossAxis(up), Infinity))
  const { ids, count } = findObjectsInBox(placing.streaming, box, new IdList(), true)
  const found: Prop[] = []
  for (const index of ids.subarray(0, count)) {
    const kind = propKindOf(placing, index)
    const [u, v] = [groundU(placing, index), groundV(placing, index)]
    if (!kind || !kinds.includes(kind.record.name) || isLayerOff(table, index) || !isPresent(table, index)) continue
    if (u < area.left || v < area.near || u >= area.right || v >= area.far) continue
    const prop = describeProp(placing, kind, index)
    if (prop) found.push(prop)
  }
  return found
}

export const propKindsOf = ({ byEntity }: Placing): string[] =>
  Array.from(byEntity.values(), ({ record }) => record.name)
