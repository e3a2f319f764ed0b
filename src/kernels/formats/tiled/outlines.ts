// The shapes of objects, in a map or in a tile.
import type { Place } from '../../tiles/grid.js'
import { roundedOutline } from '../../tiles/shapes.js'
import type { TiledObjectData } from '../../tiles/types.js'
import { type Fields, listOf, numberOf } from './fields.js'
import { type Pair, type Projection, project } from './layer.js'

export const SHAPES = ['point', 'ellipse', 'capsule', 'polygon', 'polyline', 'text'] as const
/** An object's own shape replaces its template's. */
export const NO_SHAPE = /* @__PURE__ */ Object.fromEntries(SHAPES.map((name) => [name, undefined]))
export const UNPROJECTED: Projection = { isometric: false, tileWidth: 1, tileHeight: 1 }

export type Geometry = Pick<TiledObjectData, 'shape' | 'width' | 'height' | 'rotation' | 'points'>

export function geometryOf(fields: Fields): Geometry {
  const shape = SHAPES.find((name) => fields[name]) ?? 'rectangle'
  const [width, height, rotation] = ['width', 'height', 'rotation'].map((name) => numberOf(fields, name, 0))
  if (shape !== 'polygon' && shape !== 'polyline') return { shape, width, height, rotation }
  const points = listOf(fields, shape).map((point) => ({ x: numberOf(point, 'x'), y: numberOf(point, 'y') }))
  return { shape, width, height, rotation, points }
}

/** Turns clockwise by degrees. Rounding keeps quarter turns exact. */
export function turnBy(rotation: number): (point: Pair) => Pair {
  const [cos, sin] = [Math.cos, Math.sin]
    .map((f) => f((rotation * Math.PI) / 180))
    .map((value) => (rotation % 90 === 0 ? Math.round(value) : value))
  return ([x, y]) => [x * cos - y * sin, x * sin + y * cos]
}

/** From the anchor and on screen, and then moved by `by`. Tiled turns a shape after it has projected it. */
export function outlineOf(
  projection: Projection,
  { shape, width, height, rotation, points }: Geometry,
  by: Place,
): Place[] {
  const turn = turnBy(rotation)
  const radius = shape === 'capsule' ? Math.min(width, height) / 2 : 0
  const [radiusX, radiusY] = shape === 'ellipse' ? [width / 2, height / 2] : [radius, radius]
  const own = shape === 'point' ? [{ x: 0, y: 0 }] : (points ?? roundedOutline(width, height, radiusX, radiusY))
  return own.map((point) => {
    const [x, y] = turn(project(shape === 'text' ? UNPROJECTED : projection, point.x, point.y))
    return { x: x + by.x, y: y + by.y }
  })
}
