// Square blocks of cells, and their keys.

/** Cells are kept in square blocks of this side. */
export const BLOCK_BITS = 4
export const BLOCK = 1 << BLOCK_BITS
export const BLOCK_CELLS = BLOCK * BLOCK

/** Near the origin it is a small integer, which a map finds much sooner. Further out it is past all of those. */
export const keyOfBlock = (column: number, row: number): number =>
  Math.abs(column) < 2 ** 14 && Math.abs(row) < 2 ** 14
    ? ((column + 2 ** 14) << 15) | (row + 2 ** 14)
    : (column + 2 ** 25) * 2 ** 26 + row + 2 ** 25

export function blockOfKey(key: number): number[] {
  const half = key < 2 ** 30 ? 2 ** 14 : 2 ** 25
  return [Math.floor(key / (half * 2)) - half, (key % (half * 2)) - half]
}

export const cellInBlock = (column: number, row: number): number =>
  ((row & (BLOCK - 1)) << BLOCK_BITS) | (column & (BLOCK - 1))
