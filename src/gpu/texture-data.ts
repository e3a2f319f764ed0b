import type { Vector } from '../kernels/spatial/box.js'
import { resized } from '../util/arrays.js'
import { checkLimit, checkOptions } from '../util/checks.js'
import { IdList, reserve } from '../util/id-list.js'

/** The texels of an RGBA32F texture, row by row. Read it with `texelFetch`: no filter and no mipmaps. */
export interface TextureData {
  /** Growth replaces it, and raises `height`. Upload all of it then. */
  data: Float32Array
  readonly width: number
  height: number
  /** Column, row, width, column…: the parts that have changed. Set its `count` to 0 once they are uploaded. */
  readonly changes: IdList
}

export const createTextureData = (width: number, height: number): TextureData => ({
  data: new Float32Array(width * height * 4),
  width,
  height,
  changes: new IdList(),
})

export function reserveTexels(texture: TextureData, count: number, mostRows = Infinity): void {
  if (count <= texture.width * texture.height) return
  texture.height = Math.min(Math.ceil(Math.max(count / texture.width, texture.height * 1.5)), mostRows)
  texture.data = resized(texture.data, texture.width * texture.height * 4)
}

/** Changes this close together go up as one, since a call costs more than their bytes. */
const JOINED_GAP = 32
/** A renderer that is not drawing takes no changes. Past this many for each row, whole rows stand for them. */
const MOST_FOR_A_ROW = 32

export function markChanged({ changes, width, height }: TextureData, texel: number, count: number): void {
  const row = (texel / width) | 0
  const column = texel - row * width
  const last = changes.count - 3
  const ids = reserve(changes, changes.count + 3)
  if (last >= 0 && ids[last + 1] === row && column >= ids[last] && column <= ids[last] + ids[last + 2] + JOINED_GAP) {
    ids[last + 2] = Math.max(ids[last + 2], column + count - ids[last])
  } else if (changes.count < height * MOST_FOR_A_ROW * 3) {
    ids[changes.count++] = column
    ids[changes.count++] = row
    ids[changes.count++] = count
  } else {
    changes.count = height * 3
    for (let at = 0; at < changes.count; at++) ids[at] = at % 3 === 0 ? 0 : at % 3 === 1 ? (at - 1) / 3 : width
  }
}

/** What `writeTexel` writes. Floats as arguments would be boxed as garbage. */
export const texel = new Float32Array(4)

export function writeTexel(texture: TextureData, index: number): void {
  const { data } = texture
  const at = index * 4
  if (data[at] === texel[0] && data[at + 1] === texel[1] && data[at + 2] === texel[2] && data[at + 3] === texel[3])
    return
  for (let i = 0; i < 4; i++) data[at + i] = texel[i]
  markChanged(texture, index, 1)
}

/** What one viewer draws, in one instanced call. */
export interface DrawRecords {
  readonly records: TextureData
  /** The instances to draw. */
  count: number
  /** The shader's positions are relative to this. It lies near the eye, so take it into the view matrix in float64. */
  readonly origin: Vector
}

export const RECORDS_WIDTH = 1024

export const createDrawRecords = (): DrawRecords => ({
  records: createTextureData(RECORDS_WIDTH, 1),
  count: 0,
  origin: { x: 0.5, y: 0.5, z: 0.5 },
})

export interface BuffersOptions {
  /** The GPU's `MAX_TEXTURE_SIZE`. What does not fit in it is left out, and reported. Default no limit. */
  maxTextureSize?: number
}

/** WebGL2 promises this much. */
const LEAST_TEXTURE_SIZE = 2048

export function mostRowsOf(options: BuffersOptions): number {
  checkOptions('the buffers', options, ['maxTextureSize'])
  return checkLimit('maxTextureSize', options.maxTextureSize ?? Infinity, LEAST_TEXTURE_SIZE)
}
