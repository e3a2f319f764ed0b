// The numbers of the wire format, which docs/multiplayer.md describes.

export const WIRE_VERSION = 2

// An item begins with a count. From FIRST_ENTITY on it is an entity's id × 4, plus what happens to that.
export const END = 0
export const RECORD = 1
export const FIRST_ENTITY = 4
export const CHANGE = 0
export const REFRESH = 1
export const SPAWN = 2
export const DESPAWN = 3
