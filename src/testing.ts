export type { Clock } from './testing/clock.js'
export {
  createFlakyLoader,
  createManualLoader,
  type FlakyOptions,
  type Loader,
  type ManualLoader,
  type PendingLoad,
} from './testing/loaders.js'
export { createTestWorld, type TestWorld, type TestWorldOptions } from './testing/test-world.js'
