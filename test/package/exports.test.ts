// Every export is kept for good, so adding or losing one must be a decision made here.
import { readFileSync } from 'node:fs'
import ts from 'typescript'
import { expect, test } from 'vitest'
import { inRepository } from '../support/browser.ts'

const PIXI = { values: 'addDebugOverlay attachPixi bindDisplay syncDisplays', types: '' }
const ENTRIES = {
  '.': {
    values: `attachNearlands detachNearlands tuneNearlands updateNearlands componentsOf
      detectorRefresh treeTrigger markOutOfBounds spawnDespawn frustumCull clusterCull lodMorph
      DetectorShape StreamState Loading OutOfBounds Spawned Visible
      defineKind addObjects addGrid addDetector destroyObject removeObject objectOf entityOf saveState loadState
      explainObject progressOf streamStats
      addSpatialBounds addViewer entitiesSeenBy forEachTreeNode queryNear IdList SpatialTree Viewpoint
      addCluster drawRanges drawSlots ClusterTree InstanceSet
      addTerrainPatch cutHeightmap heightAt hiddenByTerrain normalAt raycastTerrain Terrain TerrainMesh`,
    types: `Box Components DetectorOptions GridCell HeightmapCut InstanceSetOptions Key Kind NearlandsOptions
      ObjectInput Point PositionStore SavedState StreamObject TerrainOptions TreeNode Vector`,
  },
  './formats': {
    values: 'readHeightmap readTiled',
    types:
      'Heightmap HeightmapOptions TiledChunkData TiledMap TiledObjectData TiledOptions TiledRegionData TiledTileset',
  },
  './pixi': PIXI,
  './pixi-layers': PIXI,
  './worker': { values: 'createBuilder serveJobs', types: 'Builder' },
  './testing': { values: 'createFlakyLoader createManualLoader createTestWorld', types: 'TestWorld' },
}

const { exports } = JSON.parse(readFileSync(inRepository('package.json'), 'utf8'))
const namesIn = (text) => (text.match(/\S+/g) ?? []).sort()

/** What a built file exports, as the compiler sees it. Importing it would need a browser for Pixi, and show no types. */
function exportsOf(path) {
  const file = inRepository(path)
  const program = ts.createProgram([file], { allowJs: true, noResolve: true, noLib: true, types: [] })
  const checker = program.getTypeChecker()
  const symbols = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)))
  return symbols.map(({ name }) => name).sort()
}

test('package.json has these entries and no others', () => {
  expect(Object.keys(exports)).toEqual([...Object.keys(ENTRIES), './package.json'])
})

test.each(Object.entries(ENTRIES))('the entry %s exports exactly what is listed', (entry, { values, types }) => {
  expect(exportsOf(exports[entry].default)).toEqual(namesIn(values))
  expect(exportsOf(exports[entry].types)).toEqual(namesIn(`${values} ${types}`))
})
