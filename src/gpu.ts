// What any WebGL2 renderer needs to draw a landscape and a batch. It imports none.
export { BatchBuffers } from './gpu/batch-buffers.js'
export { LandscapeBuffers } from './gpu/landscape-buffers.js'
export { BATCH_GLSL, LANDSCAPE_GLSL } from './gpu/shaders.js'
export type { DrawRecords, TextureData } from './gpu/texture-data.js'
