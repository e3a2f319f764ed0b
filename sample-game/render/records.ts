// The textures of nearlands/gpu, as Pixi's.

import type { LayeredTextureData, TextureData } from 'nearlands/gpu'
import { BufferImageSource, type WebGLRenderer } from 'pixi.js'
import type { Drawn, View } from './stage.js'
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

/** The same for a ground texture's layers. Pixi can only upload all of such a texture, so the changes go to WebGL itself. */
export function mirrorLayers(pixi: WebGLRenderer, name: string, { shader }: Drawn, texels: LayeredTextureData): View {
  const { data, size, layers, changes } = texels
  const source = new BufferImageSource({
    resource: data,
    width: size,
    height: size,
    arrayLayerCount: layers,
    viewDimension: '2d-array',
    format: 'rgba8unorm',
    alphaMode: 'no-premultiply-alpha',
    addressMode: 'repeat',
  })
  if (shader) shader.resources[name] = source
  return {
    update() {
      if (changes.count === 0 || pixi.context.isLost) return
      const { gl } = pixi
      const { texture } = pixi.texture.getGlSource(source)
      const [bound, premultiplies] = [gl.TEXTURE_BINDING_2D_ARRAY, gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL].map((state) =>
        gl.getParameter(state),
      )
      gl.bindTexture(gl.TEXTURE_2D_ARRAY, texture)
      gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, false)
      gl.pixelStorei(gl.UNPACK_ROW_LENGTH, size)
      for (let i = 0; i < changes.count; i += 3) {
        const [x, y, layer] = changes.ids.subarray(i, i + 3)
        gl.texSubImage3D(
          gl.TEXTURE_2D_ARRAY,
          0,
          x,
          y,
          layer,
          64,
          64,
          1,
          gl.RGBA,
          gl.UNSIGNED_BYTE,
          data,
          ((layer * size + y) * size + x) * 4,
        )
      }
      changes.count = 0
      gl.pixelStorei(gl.UNPACK_ROW_LENGTH, 0)
      gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, premultiplies)
      gl.bindTexture(gl.TEXTURE_2D_ARRAY, bound)
    },
    destroy: () => source.destroy(),
  }
}
