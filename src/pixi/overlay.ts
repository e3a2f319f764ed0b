// A picture of streaming, as outlines on the ground: the tree's nodes, the detectors, and each entity's flag.
import { hasComponent } from 'bitecs'
import { DetectorShape } from '../../components/detector.js'
import { StreamState } from '../../components/stream-flag.js'
import { Spawned } from '../../components/tags.js'
import { acrossAxis, type Box } from '../spatial/box.js'
import { visitNodes } from '../spatial/tree-picture.js'
import { boxOfRow } from '../world/rows.js'
import type { WorldState } from '../world/state.js'
import type { Zone } from '../world/zone.js'
import { boundsOfZone } from '../world/zone-update.js'
import type { Display, Pen, Projection } from './backend.js'

/** Colour and alpha, in drawing order. */
const STYLES = {
  emptyNode: [0x7a8699, 0.5],
  occupiedNode: [0x38bdf8, 0.7],
  spawned: [0x4ade80, 1],
  loading: [0xfacc15, 1],
  outOfBounds: [0xf87171, 1],
  margin: [0xe879f9, 0.5],
  detector: [0xe879f9, 1],
}
type Style = keyof typeof STYLES

const CIRCLE_STEPS = 64
/** Half the side of a point's mark, in world units. */
const POINT_MARK = 2
const box = new Float64Array(6)

/** Corners on the ground: x and the other ground axis, by turns. */
function rectangle(area: Box, across: number, grow = 0): number[] {
  const [left, right] = [area[0] - grow, area[3] + grow]
  const [top, bottom] = [area[across] - grow, area[across + 3] + grow]
  return [left, top, right, top, right, bottom, left, bottom]
}

function outlineOf(zone: Zone, across: number, grow: number): number[] {
  if (zone.shape !== DetectorShape.Sphere) {
    boundsOfZone(zone, box)
    return rectangle(box, across, grow - zone.margin)
  }
  return Array.from({ length: CIRCLE_STEPS * 2 }, (_, i) => {
    const angle = ((i >> 1) / CIRCLE_STEPS) * 2 * Math.PI
    return zone.centre[i & 1 ? across : 0] + (zone.extent + grow) * (i & 1 ? Math.sin(angle) : Math.cos(angle))
  })
}

export function drawOverlay(state: WorldState, pen: Pen<Display>, project: Projection): void {
  const { settings, components, viewers } = state
  const across = acrossAxis(settings.up)
  const segments = new Map<string, number[]>(Object.keys(STYLES).map((style) => [style, []]))
  const outline = (style: Style, corners: number[]): void => {
    if (!corners.every(Number.isFinite)) return
    for (let i = 0; i < corners.length; i += 2) {
      for (const at of [i, (i + 2) % corners.length]) {
        const point = { x: corners[at], y: 0, z: 0, [across === 1 ? 'y' : 'z']: corners[at + 1] }
        project(point)
        segments.get(style)?.push(point.x, point.y)
      }
    }
  }

  const view = viewers.length > 0 ? components.Viewer.viewpoint[viewers[0].eid].bounds : undefined
  visitNodes(
    state.tree,
    ({ cell, count }) => outline(count ? 'occupiedNode' : 'emptyNode', rectangle(cell, across)),
    view,
  )
  for (const live of state.lives) {
    if (!live) continue
    boxOfRow(state, state.tickets.rows[live.ticket], box)
    const out = components.StreamFlag.state[live.eid] === StreamState.OutOfBounds
    const style = out ? 'outOfBounds' : hasComponent(state.world, live.eid, Spawned) ? 'spawned' : 'loading'
    outline(style, rectangle(box, across, box[0] === box[3] ? POINT_MARK : 0))
  }
  for (const zone of state.zones) {
    outline('detector', outlineOf(zone, across, 0))
    outline('margin', outlineOf(zone, across, zone.margin))
  }

  pen.clear()
  for (const [style, [colour, alpha]] of Object.entries(STYLES)) {
    const lines = segments.get(style) ?? []
    if (lines.length > 0) pen.stroke(lines, colour, alpha)
  }
}
