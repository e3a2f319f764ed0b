import { Box2, DataTexture, type Texture, Vector3, type WebGLRenderer } from 'three'
import type { Backend } from '../backend.js'
import { dressGround, patchMaterial } from './ground.js'
import { dressPlant } from './plant.js'

/** An array texture's data as one tall picture that never goes to the GPU, for three to copy squares from. */
const sheets = new WeakMap<Texture, DataTexture>()
const [square, corner] = [new Box2(), new Vector3()]

export const backendFor = (renderer: WebGLRenderer): Backend => ({
  maxTextureSize: renderer.capabilities.maxTextureSize,
  splitsArrayCameras: true,
  uniform: (value) => ({ value }),
  upload(texture, x, y, layer, width, height) {
    const { image } = texture
    // A new texture, or one whose context was lost, gets all of its data when it is next used.
    if (!renderer.properties.has(texture)) texture.clearUpdateRanges()
    else if ('isDataArrayTexture' in texture) {
      if (!sheets.has(texture))
        sheets.set(texture, new DataTexture(image.data, image.width, image.height * texture.image.depth))
      square.min.set(x, layer * image.height + y)
      square.max.set(x + width, layer * image.height + y + height)
      renderer.copyTextureToTexture(sheets.get(texture) as DataTexture, texture, square, corner.set(x, y, layer))
    } else {
      texture.addUpdateRange((y * image.width + x) * 4, width * 4)
      texture.needsUpdate = true
    }
  },
  ground: dressGround,
  plant: dressPlant,
  patch: patchMaterial,
})
