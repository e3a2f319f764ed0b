// The land's heights: as the landscape's tiles, and as a square on which to place things.
import type { GridRequest } from 'nearlands'
import { Terrain } from 'nearlands'
import { type Land, SEA_SCALE, SPACING } from './land.js'

export interface Ground {
  /** The sea is flat in it. */
  terrain: Terrain
  /** The heights with the sea's bed. */
  bed: Float32Array
  normals: Float32Array
}

export const buildTile = (land: Land, { origin, spacing, samples }: GridRequest): Float32Array =>
  new Float32Array(samples * samples).map((_, at) => {
    const height = land.height(origin.x + (at % samples) * spacing, origin.y + Math.floor(at / samples) * spacing)
    return height < 0 ? height * SEA_SCALE : height
  })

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
  return { terrain, bed, normals: terrain.normals() }
}

export interface Spot {
  /** In the world. */
  x: number
  y: number
  z: number
  /** Below 0 in the sea. */
  bed: number
  /** The rise for each metre east and north. */
  slopeX: number
  slopeY: number
}

/** What the ground is like at a place, given from its corner. */
export function spotOn({ terrain, bed, normals }: Ground, u: number, v: number): Spot {
  const at = Math.round(v / SPACING) * terrain.samples + Math.round(u / SPACING)
  const place = { x: terrain.origin.x + u, y: terrain.origin.y + v }
  const upward = normals[at * 3 + 2]
  return {
    x: place.x,
    y: place.y,
    z: terrain.heightAt(place),
    bed: bed[at],
    slopeX: -normals[at * 3] / upward,
    slopeY: -normals[at * 3 + 1] / upward,
  }
}

export const steepness = ({ slopeX, slopeY }: Spot): number => Math.hypot(slopeX, slopeY)
