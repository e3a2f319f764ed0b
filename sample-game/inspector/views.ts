// The inspector's pictures. Each reads only what any game can.
import { hasComponent, query } from 'bitecs'
import {
  componentsOf,
  DetectorShape,
  drawRanges,
  entityOf,
  forEachTreeNode,
  heightAt,
  Loading,
  type ObjectInput,
  objectOf,
  type Point,
  StreamState,
  type TreeNode,
  type Vector,
  Visible,
} from 'nearlands'
import { type Camera, rayThrough } from '../game/camera.js'
import { Cell, distanceTo, Position } from '../game/components.js'
import type { Game } from '../game/state.js'
import { mix } from '../maths.js'
import type { Rgb } from '../palette.js'
import type { Lines } from './lines.js'

export const LEGEND: Record<string, Record<string, Rgb>> = {
  tree: { occupied: [255, 236, 80], empty: [200, 130, 255] },
  detectors: { shape: [255, 40, 200], margin: [255, 200, 245] },
  objects: {
    dormant: [200, 200, 200],
    loading: [255, 220, 0],
    visible: [0, 255, 255],
    culled: [90, 130, 255],
    'out of bounds': [255, 40, 40],
  },
  clusters: { near: [255, 40, 60], middle: [255, 150, 0], far: [255, 240, 0] },
  terrain: {
    'node’s edge': [255, 255, 255],
    'still its parent’s shape': [255, 30, 90],
    'morphed to its own': [51, 153, 255],
  },
}

/** No other view has this colour. */
const FROZEN: Rgb = [90, 255, 140]

const onGround = (game: Game, x: number, y: number): Vector => ({ x, y, z: heightAt(game, { x, y }) || 0 })

/** A closed outline that follows the ground. */
function drape(game: Game, lines: Lines, corners: Point[], steps: number): void {
  const points = Array.from({ length: corners.length * steps + 1 }, (_, i) => {
    const [from, to] = [0, 1].map((ahead) => corners[(Math.floor(i / steps) + ahead) % corners.length])
    return onGround(game, mix(from.x, to.x, (i / steps) % 1), mix(from.y, to.y, (i / steps) % 1))
  })
  lines.path(points)
}

const rectangle = (left: number, bottom: number, right: number, top: number): Point[] => [
  { x: left, y: bottom },
  { x: right, y: bottom },
  { x: right, y: top },
  { x: left, y: top },
]

function tree(game: Game, lines: Lines): void {
  const { focus, distance } = game.camera
  const reach = Math.min(distance * 2, game.settings.radius)
  const within = [focus.x - reach, focus.y - reach, -1e6, focus.x + reach, focus.y + reach, 1e6]
  const draw = ({ cell, count }: TreeNode): void => {
    const width = cell[3] - cell[0]
    if (width > 4096) return
    // Each a little inside its parent, so that both show.
    const inset = Math.min(Math.log2(8192 / width) * distance * 0.003, width * 0.1)
    lines.colour = count > 0 ? LEGEND.tree.occupied : LEGEND.tree.empty
    const steps = Math.min(Math.ceil((width / distance) * 16), 48)
    drape(game, lines, rectangle(cell[0] + inset, cell[1] + inset, cell[3] - inset, cell[4] - inset), steps)
  }
  forEachTreeNode(game, draw, { within })
}

function detectors(game: Game, lines: Lines): void {
  const { Detector } = componentsOf(game)
  for (const eid of query(game, [Detector])) {
    const [x, y] = [Detector.x[eid], Detector.y[eid]]
    const round = Detector.shape[eid] === DetectorShape.Sphere
    for (const margin of [0, Detector.margin[eid]]) {
      const reach = (round ? Detector.radius[eid] : Detector.sizeX[eid] / 2) + margin
      const circle = Array.from({ length: 96 }, (_, i) => ({
        x: x + Math.cos((i * Math.PI) / 48) * reach,
        y: y + Math.sin((i * Math.PI) / 48) * reach,
      }))
      lines.colour = margin > 0 ? LEGEND.detectors.margin : LEGEND.detectors.shape
      drape(game, lines, round ? circle : rectangle(x - reach, y - reach, x + reach, y + reach), round ? 1 : 24)
    }
  }
}

/** Half the side of an object's box. */
export const markSize = ({ camera }: Game): number => Math.min(1 + camera.distance * 0.004, 6)

export const dormantNear = (game: Game): ObjectInput[] =>
  Array.from(query(game, [Cell]))
    .filter((region) => distanceTo(region, game.camera.focus.x, game.camera.focus.y) <= 1000)
    .flatMap((region) => Cell.region[region].objects.filter(({ key = '' }) => !entityOf(game, key)))

function objects(game: Game, lines: Lines): void {
  const { StreamFlag } = componentsOf(game)
  const colours = LEGEND.objects
  const size = markSize(game)
  const mark = (x: number, y: number, z: number): void =>
    lines.box([x - size, y - size, z, x + size, y + size, z + size * 2])
  lines.colour = colours.dormant
  for (const { x, y, z = 0 } of dormantNear(game)) mark(x, y, z)
  for (const eid of query(game, [StreamFlag])) {
    const { kind, x, y, size: side } = objectOf(game, eid) ?? { kind: '', x: 0, y: 0, size: 0 }
    if (StreamFlag.state[eid] === StreamState.OutOfBounds) lines.colour = colours['out of bounds']
    else if (hasComponent(game, eid, Loading)) lines.colour = colours.loading
    else lines.colour = hasComponent(game, eid, Visible) ? colours.visible : colours.culled
    const half = kind === 'region' && typeof side === 'object' ? side[0] * 0.48 : 0
    if (half > 0) drape(game, lines, rectangle(x - half, y - half, x + half, y + half), 8)
    else mark(Position.x[eid], Position.y[eid], Position.z[eid])
  }
}

/** The largest nodes that are drawn whole at one detail level. */
function clusters(game: Game, lines: Lines): void {
  const { Cluster } = componentsOf(game)
  for (const eid of query(game, [Cluster])) {
    if (Cluster.batch[eid] !== 'woods') continue
    const { tree, lodDistances } = Cluster.instances[eid]
    const { boxes, slotStart, slotEnd, childStart, childEnd } = tree.nodes
    const descend = (node: number, start: number, end: number): void => {
      if (slotEnd[node] <= start || slotStart[node] >= end) return
      if (slotStart[node] >= start && slotEnd[node] <= end) lines.box(boxes, node * 6)
      else for (let child = childStart[node]; child < childEnd[node]; child++) descend(child, start, end)
    }
    for (let level = 0; level < lodDistances.length; level++) {
      const { ids, count } = drawRanges(game, eid, level)
      lines.colour = Object.values(LEGEND.clusters)[level]
      for (let run = 0; run < count; run += 2) descend(0, ids[run], ids[run + 1])
    }
  }
}

/** The landscape's nodes are a pass of the renderer's, not lines. */
export const VIEWS = { tree, detectors, objects, clusters }

/** The edges of a camera's view, out to what it looks at. */
export function drawFrustum(lines: Lines, camera: Camera): void {
  const { eye, width, height, distance } = camera
  const corners = rectangle(0, 0, width, height).map(({ x, y }) => {
    const ray = rayThrough(camera, x, y)
    return { x: eye.x + ray.x * distance, y: eye.y + ray.y * distance, z: eye.z + ray.z * distance }
  })
  lines.colour = FROZEN
  lines.path([...corners, corners[0]])
  for (const corner of corners) lines.path([eye, corner])
}
