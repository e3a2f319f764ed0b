/** A client has such an entity while one of its detectors has entered it. It needs bounds for that. */
export const Networked: object = {}

/** Every client has such an entity, wherever it is. */
export const NetworkedEverywhere: object = {}
