// The buffers' data as three's textures.

import { DataArrayTexture, DataTexture, FloatType, LinearFilter, RepeatWrapping, RGBAFormat, type Texture } from 'three'
import type { LayeredTextureData, TextureData } from '../../gpu.js'
import type { Backend } from './backend.js'

export type Textures = Map<TextureData | LayeredTextureData, DataTexture | DataArrayTexture>

/** The side of a changed square of a ground texture. */
const SQUARE = 64

function createTexture(source: TextureData | LayeredTextureData): DataTexture | DataArrayTexture {
  if (!('layers' in source)) return new DataTexture(source.data, source.width, source.height, RGBAFormat, FloatType)
  const sampling = { magFilter: LinearFilter, minFilter: LinearFilter, wrapS: RepeatWrapping, wrapT: RepeatWrapping }
  return Object.assign(new DataArrayTexture(source.data, source.size, source.size, source.layers), sampling)
}

/** The texture for some data, with its changes on their way to the GPU. */
export function textureFor(backend: Backend, textures: Textures, source: TextureData | LayeredTextureData): Texture {
  const { ids, count } = source.changes
  let texture = textures.get(source)
  source.changes.count = 0
  if (texture?.image.data !== source.data) {
    texture?.dispose()
    texture = createTexture(source)
    texture.needsUpdate = true
    textures.set(source, texture)
    return texture
  }
  for (let i = 0; i < count; i += 3) {
    if ('layers' in source) backend.upload(texture, ids[i], ids[i + 1], ids[i + 2], SQUARE, SQUARE)
    else backend.upload(texture, ids[i], ids[i + 1], 0, ids[i + 2], 1)
  }
  return texture
}

/** Stands in for a viewer's records until the first draw. */
export function blankTexture(): Texture {
  return Object.assign(new DataTexture(new Float32Array(4), 1, 1, RGBAFormat, FloatType), { needsUpdate: true })
}
