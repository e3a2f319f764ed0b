// The moves of one lattice that have been worked out, by block.

import type { Rectangle } from '../spatial/rectangle.js'
import { blockOfKey, keyOfBlock } from './blocks.js'
import { type BlockMoves, blocksAround, type Lattice } from './lattice.js'

export interface MoveCache {
  readonly lattice: Lattice
  readonly blocks: Map<number, BlockMoves>
}

/** A search of the default limit stays within this many blocks. */
const MOST_BLOCKS = 4096

export const createMoveCache = (lattice: Lattice): MoveCache => ({ lattice, blocks: new Map() })

export function keepMoves({ blocks }: MoveCache, key: number, moves: BlockMoves): BlockMoves {
  if (blocks.size >= MOST_BLOCKS) blocks.clear()
  blocks.set(key, moves)
  return moves
}

export function forgetMoves({ lattice, blocks }: MoveCache, area: Rectangle): void {
  const [left, top, right, bottom] = blocksAround(lattice, area)
  if ((right - left + 1) * (bottom - top + 1) <= blocks.size) {
    for (let row = top; row <= bottom; row++)
      for (let column = left; column <= right; column++) blocks.delete(keyOfBlock(column, row))
    return
  }
  for (const key of blocks.keys()) {
    const [column, row] = blockOfKey(key)
    if (column >= left && row >= top && column <= right && row <= bottom) blocks.delete(key)
  }
}
