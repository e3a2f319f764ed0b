// What any WebGL2 renderer needs to draw a landscape, its ground textures and a batch. It imports none.
export { BatchBuffers } from './gpu/batch-buffers.js'
export { GroundTextureBuffers, type LayeredTextureData } from './gpu/ground-texture-buffers.js'
export { LandscapeBuffers, type LandscapeRecords } from './gpu/landscape-buffers.js'
export { BATCH_GLSL, GROUND_TEXTURE_GLSL, LANDSCAPE_GLSL } from './gpu/shaders.js'
export type { BuffersOptions, DrawRecords, TextureData } from './gpu/texture-data.js'
