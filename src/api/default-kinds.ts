// For the adapters. It is no export of the package.

import type { World } from 'bitecs'
import type { Kind } from '../core/objects.js'
import { defineDefault } from '../features/objects/definitions.js'
import { streamingOf } from './streaming.js'

/** Defines a kind until the game does, by its name or by '*'. */
export function defineDefaultKind<Asset, Data>(world: World, name: string, definition: Kind<Asset, Data>): void {
  defineDefault(streamingOf(world), name, definition as Kind)
}
