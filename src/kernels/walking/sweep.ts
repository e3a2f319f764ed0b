// A box that is swept against edges. Its numbers lie in typed arrays, since a fraction that is passed to a function is
// boxed.
import { createEdges, EDGE, type Edges, isBuried, type Place } from './edges.js'

// A body: its centre, half its size, its move, and how deep it may lie in an edge for rounding's sake.
export const HALF = 2
export const MOVE = 4
export const SLACK = 6
export const createBody = (): Float64Array => new Float64Array(7)

/** Adds the edges of all that blocks the way in the edges' box. */
export type Obstacles = (edges: Edges) => void

export const LEAST_SLACK = 1e-6

/** A store of 32-bit floats rounds a body into the wall that it rests on. */
export function setSlack(body: Float64Array, isSingle: boolean): void {
  const far = Math.max(Math.abs(body[0]) + Math.abs(body[MOVE]), Math.abs(body[1]) + Math.abs(body[MOVE + 1]))
  body[SLACK] = Math.max(far * (isSingle ? 2 ** -22 : 2 ** -48), LEAST_SLACK)
}

// The first hit: the shares of the move at which the body is past its slack and at which it touches, and the normal.
const DEEP = 0
const TOUCH = 1
const NORMAL = 2
const hit = new Float64Array(4)
/** A long move is taken in pieces of this many units, so that it looks only at the cells along it. */
const PIECE = 128
const MOST_SLIDES = 4
const edges = createEdges()
const piece = createBody()

/** By the separating axes: x, y and the edge's normal. Returns whether it is hit, and keeps the earliest in `hit`. */
export function sweepEdge(body: Float64Array, among: Edges, at: number): boolean {
  const { numbers } = among
  const normalX = numbers[at + 4]
  const normalY = numbers[at + 5]
  const inward = body[MOVE] * normalX + body[MOVE + 1] * normalY
  if (inward >= -1e-9 * (Math.abs(body[MOVE]) + Math.abs(body[MOVE + 1]))) return false
  const slack = body[SLACK]
  const ahead = (body[0] - numbers[at]) * normalX + (body[1] - numbers[at + 1]) * normalY
  const depth = Math.abs(normalX) * body[HALF] + Math.abs(normalY) * body[HALF + 1]
  let deep = (depth - slack - ahead) / inward
  let touch = (depth - ahead) / inward
  let leave = (slack - depth - ahead) / inward
  let axisHit = -1
  for (let axis = 0; axis < 2; axis++) {
    const low = Math.min(numbers[at + axis], numbers[at + axis + 2]) - body[HALF + axis] - body[axis]
    const high = Math.max(numbers[at + axis], numbers[at + axis + 2]) + body[HALF + axis] - body[axis]
    const move = body[MOVE + axis]
    if (move === 0) {
      if (low + slack >= 0 || high - slack <= 0) return false
      continue
    }
    const enter = (move > 0 ? low + slack : high - slack) / move
    leave = Math.min(leave, (move > 0 ? high - slack : low + slack) / move)
    if (enter <= deep) continue
    deep = enter
    touch = (move > 0 ? low : high) / move
    axisHit = axis
  }
  if (deep >= leave || leave <= 0 || touch >= 1) return false
  // A body that is in the edge already goes no deeper, unless it is mostly through.
  if (deep < 0) {
    if (ahead < -slack) return false
    touch = 0
    axisHit = -1
  }
  if (isBuried(among, at)) return false
  if (deep >= hit[DEEP]) return true
  hit[DEEP] = deep
  hit[TOUCH] = touch
  hit[NORMAL] = axisHit < 0 ? normalX : axisHit === 0 ? -Math.sign(body[MOVE]) : 0
  hit[NORMAL + 1] = axisHit < 0 ? normalY : axisHit === 1 ? -Math.sign(body[MOVE + 1]) : 0
  return true
}

/** Moves a body up to what it hits first, and leaves it the rest of its move. Returns whether it hit anything, and writes the normal. */
export function advance(obstacles: Obstacles, body: Float64Array, normal?: Place): boolean {
  const pieces = Math.ceil(Math.max(Math.abs(body[MOVE]), Math.abs(body[MOVE + 1])) / PIECE)
  for (let i = 0; i < piece.length; i++) piece[i] = body[i]
  for (let done = 0; done < pieces; done++) {
    for (let axis = 0; axis < 2; axis++) {
      piece[MOVE + axis] = body[MOVE + axis] / pieces
      piece[axis] = body[axis] + piece[MOVE + axis] * done
      edges.box[axis] = piece[axis] + Math.min(piece[MOVE + axis], 0) - body[HALF + axis]
      edges.box[axis + 2] = piece[axis] + Math.max(piece[MOVE + axis], 0) + body[HALF + axis]
    }
    edges.length = 0
    obstacles(edges)
    hit[DEEP] = Infinity
    for (let at = 0; at < edges.length; at += EDGE) sweepEdge(piece, edges, at)
    if (hit[DEEP] === Infinity) continue
    const share = Math.max(hit[TOUCH], 0)
    // What rounding had left inside the edge comes out again, so that it never adds up.
    const sunk = (hit[TOUCH] - share) * (piece[MOVE] * hit[NORMAL] + piece[MOVE + 1] * hit[NORMAL + 1])
    for (let axis = 0; axis < 2; axis++) {
      body[axis] = piece[axis] + piece[MOVE + axis] * share + hit[NORMAL + axis] * sunk
      body[MOVE + axis] = piece[MOVE + axis] * (pieces - done - share)
    }
    if (!normal) return true
    // Adding 0 turns -0 into 0.
    normal.x = hit[NORMAL] + 0
    normal.y = hit[NORMAL + 1] + 0
    return true
  }
  for (let axis = 0; axis < 2; axis++) body[axis] += body[MOVE + axis]
  return false
}

export function meetsAny(body: Float64Array, among: Edges): boolean {
  for (let at = 0; at < among.length; at += EDGE) if (sweepEdge(body, among, at)) return true
  return false
}

const probe = createBody()

/** Whether a box, whose half sides are in `size`, can go straight from one place to another. */
export function isClear(obstacles: Obstacles, size: { halfX: number; halfY: number }, from: Place, to: Place): boolean {
  probe[0] = from.x
  probe[1] = from.y
  probe[HALF] = size.halfX
  probe[HALF + 1] = size.halfY
  probe[MOVE] = to.x - from.x
  probe[MOVE + 1] = to.y - from.y
  probe[SLACK] = LEAST_SLACK
  return !advance(obstacles, probe)
}

/** Moves a body, along whatever it meets. Returns whether it met anything, and writes the first normal. */
export function slide(obstacles: Obstacles, body: Float64Array, normal: Place): boolean {
  const wishX = body[MOVE]
  const wishY = body[MOVE + 1]
  if (wishX === 0 && wishY === 0) return false
  let slides = 0
  while (slides < MOST_SLIDES && advance(obstacles, body, slides === 0 ? normal : undefined)) {
    slides++
    const inward = body[MOVE] * hit[NORMAL] + body[MOVE + 1] * hit[NORMAL + 1]
    for (let axis = 0; axis < 2; axis++) body[MOVE + axis] -= hit[NORMAL + axis] * inward
    // In a corner, the next slide would lead backwards.
    if (body[MOVE] * wishX + body[MOVE + 1] * wishY <= 0) break
  }
  return slides > 0
}
