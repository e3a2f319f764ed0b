// A picture of streaming, as outlines on the ground: the tree's nodes, the detectors, and each entity's flag.
import { hasComponent, noCommit, query, type World } from 'bitecs'
import {
  type Box,
  type Column,
  componentsOf,
  DetectorShape,
  entitiesSeenBy,
  forEachTreeNode,
  Loading,
  OutOfBounds,
  objectOf,
  optionsOf,
  primaryViewer,
  Spawned,
} from '../api/index.js'
import type { Rectangle } from '../kernels/spatial/rectangle.js'
import { groundUnder, grow, rectangle, shift, touches } from '../kernels/spatial/rectangle.js'

export type DebugStyle = 'emptyNode' | 'occupiedNode' | 'spawned' | 'loading' | 'outOfBounds' | 'margin' | 'detector'

export interface DebugLines {
  style: DebugStyle
  /** 0xRRGGBB. */
  colour: number
  alpha: number
  /** Six numbers for each line: from x, y, z to x, y, z, in the world. */
  points: number[]
}

/** Colour and alpha, in drawing order. */
const STYLES: Record<DebugStyle, [number, number]> = {
  emptyNode: [0x7a8699, 0.5],
  occupiedNode: [0x38bdf8, 0.7],
  spawned: [0x4ade80, 1],
  loading: [0xfacc15, 1],
  outOfBounds: [0xf87171, 1],
  margin: [0xe879f9, 0.5],
  detector: [0xe879f9, 1],
}

const CIRCLE_STEPS = 64
/** Half the side of a point's mark, in world units. */
const POINT_MARK = 2

const around = (u: number, v: number, width: number, depth: number): Rectangle =>
  rectangle(u - width / 2, v - depth / 2, u + width / 2, v + depth / 2)

const cornersOf = ({ left, near, right, far }: Rectangle): number[] => [left, near, right, near, right, far, left, far]

function circle({ left, near, right }: Rectangle): number[] {
  const radius = (right - left) / 2
  return Array.from({ length: CIRCLE_STEPS * 2 }, (_, i) => {
    const angle = ((i >> 1) / CIRCLE_STEPS) * 2 * Math.PI
    return i & 1 ? near + radius * (1 + Math.sin(angle)) : left + radius * (1 + Math.cos(angle))
  })
}

/** Those entities that a query holds and that still have the component: it commits no removal under a loop of the game's. */
const entitiesWith = (world: World, component: object): number[] =>
  Array.from(query(world, [component], noCommit)).filter((eid) => hasComponent(world, eid, component))

/**
 * Outlines at height 0, for any renderer to draw: of what a viewer sees (by default the primary one), or without a
 * viewer of everything. It allocates, in proportion to what it shows.
 */
export function debugLines(world: World, viewer: number | undefined = primaryViewer(world)): DebugLines[] {
  const { position, up } = optionsOf(world)
  const { Detector, SpatialBounds, Viewer, StreamFlag } = componentsOf(world)
  const [across, v, V] = up === 'z' ? ([1, 'y', 'Y'] as const) : ([2, 'z', 'Z'] as const)
  const areaOf = (box: Box): Rectangle => groundUnder(box, across)
  const seen = viewer === undefined ? undefined : entitiesSeenBy(world, viewer)
  // A flat view is endless in depth, and a box must be finite.
  const within =
    seen &&
    Viewer.viewpoint[viewer as number].bounds.map((side) =>
      Math.min(Math.max(side, -Number.MAX_VALUE), Number.MAX_VALUE),
    )
  const view = within && areaOf(within)
  const lines = Object.entries(STYLES).map(
    ([style, [colour, alpha]]) => ({ style, colour, alpha, points: [] }) as DebugLines,
  )
  const outline = (style: DebugStyle, area: Rectangle, shape = cornersOf): void => {
    if (!Object.values(area).every(Number.isFinite) || (view && !touches(view, area))) return
    const corners = shape(area)
    const { points } = lines.find((candidate) => candidate.style === style) as DebugLines
    for (let i = 0; i < corners.length; i += 2) {
      for (const at of [i, (i + 2) % corners.length]) {
        const point = [corners[at], 0, 0]
        point[across] = corners[at + 1]
        points.push(...point)
      }
    }
  }
  const marked = (area: Rectangle): Rectangle => grow(area, area.left === area.right ? POINT_MARK : 0)

  forEachTreeNode(world, ({ cell, count }) => outline(count ? 'occupiedNode' : 'emptyNode', areaOf(cell)), { within })
  for (const eid of seen ? seen.ids.subarray(0, seen.count) : entitiesWith(world, StreamFlag)) {
    if (!hasComponent(world, eid, Spawned)) continue
    const [x, y] = [
      position.x[eid] + SpatialBounds.offsetX[eid],
      (position[v] as Column)[eid] + SpatialBounds[`offset${V}`][eid],
    ]
    const area = around(x, y, SpatialBounds.sizeX[eid], SpatialBounds[`size${V}`][eid])
    outline(hasComponent(world, eid, OutOfBounds) ? 'outOfBounds' : 'spawned', marked(area))
  }
  for (const eid of entitiesWith(world, Loading)) {
    const object = objectOf(world, eid)
    const size = typeof object?.size === 'object' ? object.size : [object?.size ?? 0]
    if (object)
      outline('loading', marked(around(object.x, object[v], size[0], size[Math.min(across, size.length - 1)])))
  }
  for (const eid of entitiesWith(world, Detector)) {
    const [shiftU, shiftV] = [Detector.offsetX[eid], Detector[`offset${V}`][eid]]
    const sphere = Detector.shape[eid] === DetectorShape.Sphere
    const [width, depth] = [Detector.sizeX[eid], Detector[`size${V}`][eid]].map((side) =>
      sphere ? Detector.radius[eid] * 2 : side,
    )
    const bounds = Detector.shape[eid] === DetectorShape.View && Viewer.viewpoint[Detector.viewer[eid]]?.bounds
    const area = shift(
      bounds ? areaOf(bounds) : around(Detector.x[eid], Detector[v][eid], width, depth),
      shiftU,
      shiftV,
    )
    outline('detector', area, sphere ? circle : cornersOf)
    outline('margin', grow(area, Detector.margin[eid]), sphere ? circle : cornersOf)
  }
  return lines.filter(({ points }) => points.length > 0)
}
