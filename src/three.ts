// The adapter for three.js's WebGLRenderer.
export { showBatch } from './adapters/three/batch.js'
export { showLandscape } from './adapters/three/landscape.js'
export type { GroundOptions } from './adapters/three/materials.js'
export { addDebugOverlay } from './adapters/three/overlay.js'
export { showPatches } from './adapters/three/patches.js'
export { addCamera, attachThree, bindObject, type Shown, syncCameras, syncObjects } from './adapters/three/view.js'
