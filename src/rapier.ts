// Colliders for Rapier 3D. It imports none of Rapier's builds: the game passes its own.
export { attachRapier, type RapierOptions } from './adapters/rapier/attach.js'
