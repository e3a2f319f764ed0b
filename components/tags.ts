// Tags hold no data, so all worlds can share them.

/** On a streamed entity from the start of its load until it spawns. `spawnDespawn` writes it. */
export const Loading: object = {}
/** On a streamed entity from the return of its `spawn` hook. `spawnDespawn` writes it. */
export const Spawned: object = {}
/** On a spawned entity that is in the cache. `markOutOfBounds` adds it and `treeTrigger` removes it. */
export const OutOfBounds: object = {}
/** On an entity with `SpatialBounds` that the primary viewer sees. Valid after `frustumCull`, which writes it. */
export const Visible: object = {}
/** Never `Visible`, and not drawn. `spawnDespawn` writes it for stand-ins and their places; a game may for all else. */
export const Hidden: object = {}
