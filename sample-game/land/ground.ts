// A square of the land as a Terrain, and the sunlight that falls on it.
import { Terrain } from 'nearlands'
import { clamp, mix, smoothstep } from '../maths.js'
import { type Land, SPACING } from './land.js'

/** Towards the sun, which stands in the west-south-west. */
export const SUN = { x: -0.72, y: -0.38, z: 0.58 }
/** Between the places where the hills' shadows are worked out. */
const SHADOW_SPACING = 16

export interface Ground {
  /** The sea is flat in it, so one walks, and clicks, on the water. */
  terrain: Terrain
  /** The heights with the sea's bed. */
  bed: Float32Array
  /** From 0 in the shade to 1 on a slope that faces the sun. */
  light: Float32Array
  normals: Float32Array
}

function sunShare(land: Land, x: number, y: number): number {
  const start = Math.max(land.height(x, y), 0)
  let clearance = 1
  for (let distance = 24; distance < 700; distance *= 1.6) {
    const ridge = land.height(x + SUN.x * distance, y + SUN.y * distance)
    // The shadows' sun is lower than the slopes' one, to draw them out.
    clearance = Math.min(clearance, (start - ridge) / distance + SUN.z * 0.6)
  }
  return smoothstep(-0.09, 0.09, clearance)
}

function shadowsOver(land: Land, x: number, y: number, size: number): (column: number, row: number) => number {
  const side = size / SHADOW_SPACING + 2
  const shares = Float32Array.from({ length: side * side }, (_, at) =>
    sunShare(land, x + (at % side) * SHADOW_SPACING, y + Math.floor(at / side) * SHADOW_SPACING),
  )
  return (column, row) => {
    const u = (column * SPACING) / SHADOW_SPACING
    const v = (row * SPACING) / SHADOW_SPACING
    const at = Math.floor(v) * side + Math.floor(u)
    return mix(mix(shares[at], shares[at + 1], u % 1), mix(shares[at + side], shares[at + side + 1], u % 1), v % 1)
  }
}

export function buildGround(land: Land, x: number, y: number, size: number): Ground {
  const samples = size / SPACING + 1
  const heightOf = (column: number, row: number): number => land.height(x + column * SPACING, y + row * SPACING)
  const bed = new Float32Array(samples * samples).map((_, at) => heightOf(at % samples, Math.floor(at / samples)))
  const rim = new Float32Array(samples * 4).map((_, at) => {
    const beyond = Math.floor(at / samples) % 2 ? samples : -1
    return Math.max(at < samples * 2 ? heightOf(at % samples, beyond) : heightOf(beyond, at % samples), 0)
  })
  const heights = bed.map((height) => Math.max(height, 0))
  const terrain = new Terrain({ heights, rim, spacing: SPACING, origin: { x, y } })
  const normals = terrain.normals()
  const sunAt = shadowsOver(land, x, y, size)
  const light = bed.map((_, at) => {
    const facing = normals[at * 3] * SUN.x + normals[at * 3 + 1] * SUN.y + normals[at * 3 + 2] * SUN.z
    return clamp(facing * 1.45 - 0.06, 0, 1) * mix(0.12, 1, sunAt(at % samples, Math.floor(at / samples)))
  })
  return { terrain, bed, light, normals }
}

export interface Spot {
  /** In the world. */
  x: number
  y: number
  z: number
  /** Below 0 in the sea. */
  bed: number
  light: number
  /** The rise for each metre east and north. */
  slopeX: number
  slopeY: number
}

/** What the ground is like at a place, given from its corner. */
export function spotOn({ terrain, bed, light, normals }: Ground, u: number, v: number): Spot {
  const at = Math.round(v / SPACING) * terrain.samples + Math.round(u / SPACING)
  const place = { x: terrain.origin.x + u, y: terrain.origin.y + v }
  const upward = normals[at * 3 + 2]
  return {
    x: place.x,
    y: place.y,
    z: terrain.heightAt(place),
    bed: bed[at],
    light: light[at],
    slopeX: -normals[at * 3] / upward,
    slopeY: -normals[at * 3 + 1] / upward,
  }
}

export const steepness = ({ slopeX, slopeY }: Spot): number => Math.hypot(slopeX, slopeY)
