// Colliders for Rapier 3D. It imports none of Rapier's builds: the game passes its own.
export { attachRapier, ownerOfCollider, type RapierOptions, shiftOrigin } from './adapters/rapier/attach.js'
export type { ColliderOwner } from './adapters/rapier/space.js'
