// The textures of nearlands/gpu, as Pixi's.

import type { TextureData } from 'nearlands/gpu'
import type { BufferImageSource } from 'pixi.js'
import type { Drawn } from './stage.js'
import { floatTexture } from './stage.js'

/** Keeps a sampler of some meshes up to date. Called with nothing, it frees the texture. */
export function mirror(name: string, meshes: Drawn[]): (texture?: TextureData) => void {
  let source: BufferImageSource | undefined
  return (texture) => {
    if (texture?.data !== source?.resource) {
      const old = source
      source = texture && floatTexture(texture)
      for (const { shader } of meshes) if (shader && source) shader.resources[name] = source
      old?.destroy()
    } else if (texture) {
      const { ids, count } = texture.changes
      for (let i = 0; i < count; i += 3) {
        const first = ids[i + 1] * texture.width + ids[i]
        source?.update(first, first + ids[i + 2])
      }
    }
    if (texture) texture.changes.count = 0
  }
}
