export { createFlakyLoader, createManualLoader } from './testing/loaders.js'
export { createTestWorld, type TestWorld } from './testing/test-world.js'
