// A server draws nothing, and should not have to define the kinds of a map that it has no use for.

import type { Kind } from '../../core/objects.js'
import type { TiledRegionData, TileMap } from '../../kernels/tiles/types.js'
import { defineDefault } from '../objects/definitions.js'
import { findKind } from '../objects/kinds.js'
import type { Streaming } from '../objects/state.js'

const EMPTY: Kind = { spawn() {} }
/** The tiles and images of a map stay where its file has them. */
const FIXED: Kind = { spawn() {}, moves: false }
const REGION: Kind<TileMap, TiledRegionData> = {
  load: ({ data }, signal) => data.load(signal),
  contents: ({ chunks, images, objects }) => [...chunks, ...images, ...objects],
  spawn() {},
  moves: false,
}

function defaultFor(name: string): Kind {
  if (name === 'tiled-map') return REGION as Kind
  return name === 'tiled-chunk' || name === 'tiled-image' ? FIXED : EMPTY
}

export function defineMapKinds(streaming: Streaming, names: readonly string[]): void {
  for (const name of names)
    if (!findKind(streaming.table.kinds, name)?.definition) defineDefault(streaming, name, defaultFor(name))
}
