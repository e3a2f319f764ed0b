import { Box2, DataTexture, type Texture, Vector3 } from 'three'
import type { WebGPURenderer } from 'three/webgpu'
import type { Backend } from '../backend.js'
import { dressGround, patchMaterial } from './ground.js'
import { TSL } from './nodes.js'
import { dressPlant } from './plant.js'

/** `WebGPURenderer` has no call that uploads part of a texture, so this goes to its back end. */
interface RendererBackend {
  device?: {
    limits: { maxTextureDimension2D: number }
    queue: { writeTexture(to: object, data: unknown, layout: object, size: number[]): void }
  }
  gl: WebGL2RenderingContext
  get(texture: Texture): { texture?: object; textureGPU?: object }
  copyTextureToTexture(from: Texture, to: Texture, region: Box2, corner: Vector3): void
}

/** A texture's data as one picture that never goes to the GPU, for the WebGL back end to copy from. */
const sheets = new WeakMap<Texture, DataTexture>()
const [square, corner] = [new Box2(), new Vector3()]

export function backendFor(renderer: WebGPURenderer): Backend {
  const backend = renderer.backend as unknown as RendererBackend
  const { device, gl } = backend
  return {
    maxTextureSize: device?.limits.maxTextureDimension2D ?? gl.getParameter(gl.MAX_TEXTURE_SIZE),
    splitsArrayCameras: false,
    uniform: (value) => ((value as Texture).isTexture ? TSL.texture(value) : TSL.uniform(value)),
    upload(texture, x, y, layer, width, height) {
      const { image } = texture
      const [onGpu, row] = [backend.get(texture), layer * image.height + y]
      const bytes = 4 * (image.data as Uint8Array).BYTES_PER_ELEMENT
      // A new texture gets all of its data when it is first used.
      if (device && onGpu.texture) {
        const layout = { offset: (row * image.width + x) * bytes, bytesPerRow: image.width * bytes }
        device.queue.writeTexture({ texture: onGpu.texture, origin: [x, y, layer] }, image.data, layout, [
          width,
          height,
        ])
      } else if (!device && onGpu.textureGPU) {
        const rows = image.height * ('depth' in image ? image.depth : 1)
        if (!sheets.has(texture)) sheets.set(texture, new DataTexture(image.data, image.width, rows))
        square.min.set(x, row)
        square.max.set(x + width, row + height)
        backend.copyTextureToTexture(sheets.get(texture) as DataTexture, texture, square, corner.set(x, y, layer))
      }
    },
    ground: dressGround,
    plant: dressPlant,
    patch: patchMaterial,
  }
}
