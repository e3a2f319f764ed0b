// A map's changed tiles, block by block.

import { noteChanged } from '../../core/changes.js'
import type { Holder, Piece } from '../../core/saved-parts.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import { unite } from '../../kernels/spatial/rectangle.js'
import { BLOCK, BLOCK_BITS, blockOfKey, keyOfBlock, type Layer, planeAt } from '../../kernels/tiles/planes.js'
import { writeChanges } from '../../kernels/tiles/saved-changes.js'
import { areaOfCell, areaOfRegions, reread, takeTiles } from './changes.js'
import { contextOfMap, type LiveMap } from './state.js'

/** Until a map with this layer has been read, nothing tells where its cells lie. */
function areaOfBlock(live: LiveMap, layer: Layer, left: number, top: number): Rectangle {
  const corners = [0, 1, 2, 3].map((corner) => {
    const [column, row] = [(left + (corner & 1)) * BLOCK - (corner & 1), (top + (corner >> 1)) * BLOCK - (corner >> 1)]
    const plane = planeAt(layer, column, row) ?? layer.rest
    return plane ? areaOfCell(plane, column, row) : areaOfRegions(live)
  })
  return corners.reduce(unite)
}

export function holderOfTiles(live: LiveMap): Holder {
  const { name, eid, cells } = live
  const piecesOf = (layer: Layer): Piece[] =>
    Array.from(layer.changes.keys(), (key) => {
      const [left, top] = blockOfKey(key)
      return {
        at: [layer.name, left, top],
        area: areaOfBlock(live, layer, left, top),
        write: ({ tileMaps }) => void tileMaps.push({ name, layers: [writeChanges(cells, layer, [key])] }),
      }
    })
  return {
    type: 'tiles',
    name,
    eid,
    state: live,
    pieces: () => [...cells.layers.values()].flatMap(piecesOf),
    replace([layerName, left, top], parts) {
      const layer = cells.layers.get(layerName)
      const before = layer?.changes.get(keyOfBlock(left, top))
      if (layer && before) {
        layer.changes.delete(keyOfBlock(left, top))
        for (const cell of before.keys())
          reread(live, layer, left * BLOCK + (cell % BLOCK), top * BLOCK + (cell >> BLOCK_BITS))
        noteChanged(contextOfMap(live), 'tiles', eid, areaOfBlock(live, layer, left, top))
      }
      takeTiles(parts, live, true)
    },
  }
}
