// Every export is kept for good, so adding or losing one must be a decision made here.
import { readdirSync, readFileSync } from 'node:fs'
import ts from 'typescript'
import { expect, test } from 'vitest'
import { inRepository } from '../support/browser.ts'

const PIXI = {
  values: 'addCamera addDebugOverlay attachPixi bindDisplay drawTileMap syncDisplays',
  types: 'BindOptions CameraOptions DisplayLayer ImageLoader PixiOptions Projection TileMapOptions',
}
const THREE = {
  values: `addCamera addDebugOverlay attachThree bindObject showBatch showLandscape showPatches syncCameras syncObjects
    impostorOf`,
  types: 'BatchOptions GroundLayer GroundMaterials GroundOptions Shown Wind',
}
const ENTRIES = {
  '.': {
    values: `attachNearlands detachNearlands tuneNearlands updateNearlands componentsOf
      detectorRefresh treeTrigger markOutOfBounds spawnDespawn frustumCull clusterCull lodMorph
      addProps placeProps plantScatters streamGroundTextures streamColliders
      DetectorShape StreamState Loading OutOfBounds Spawned Visible
      defineKind addObjects addGrid addDetector destroyObject removeObject restoreObject objectOf entityOf saveState loadState
      explainObject progressOf streamStats
      addSpatialBounds addViewer entitiesSeenBy forEachTreeNode queryNear IdList SpatialTree Viewpoint
      addCluster drawRanges drawSlots ClusterTree InstanceSet
      addTerrainPatch cutHeightmap heightAt hiddenByTerrain normalAt raycastTerrain Terrain TerrainMesh
      NearlandsError optionsOf primaryViewer patchesSeenBy debugLines
      addLandscape editLandscape heightfieldOf meshLandscape patchMesh drawBatch raycastClusters scatter addScatter
      tilesAt forEachTile retryFailed observeChanges
      Hidden getObject findObjects moveObject savedOf setSaved pinObject raycast setLayer redefineKind
      addTileMap getTile setTile moveAndSlide findPath isBlocked raycastTiles
      addStamp addGroundTexture paintGround groundTextureAt findPlants addPlant removePlant`,
    types: `Box Components DetectorOptions GridCell HeightmapCut InstanceSetOptions Key Kind NearlandsOptions
      ObjectInput Point PositionStore SavedState StreamObject TerrainOptions TreeNode Vector
      Cluster Detector SpatialBounds SpatialNode StreamFlag TerrainPatch Viewer
      ClusterNodes ClusterOptions ClusterTreeOptions Column CutOptions DebugLines DebugStyle ErrorReason Explanation
      GridOptions HeightGrid Limits MeshOptions NumberArray ObjectState OcclusionTest Progress Rebuilder Settings Size
      SpatialBoundsOptions SpatialTreeOptions StreamStats Surface TerrainHit TerrainPatchOptions TreePictureOptions
      Tuning UpAxis ViewerOptions ViewpointOptions
      Landscape LandscapeTile LandscapeOptions Heightfield GridRequest HeightSource GroundPoint SavedLandscape SavedScatter
      Prop PropPose Props PropsOptions Quaternion TileRayHit TileRayOptions ClusterRayOptions ClusterHit LevelOptions Scatter ScatterGrid ScatterOptions LandscapeScatterOptions
      Change PlacedTile TileArea TileHit FindOptions RaycastOptions RayHit
      AddTileMapOptions SlideOptions PathOptions Camera TileMapStore SavedTileMap
      Stamp StampOptions SavedStamp GroundTexture GroundTextureOptions TexelSource Plant FindPlantsOptions SavedPlants`,
  },
  './formats': {
    values: 'readHeightmap readTiled readLdtk heightmapSource tileSource geoTiffSource imagerySource',
    types:
      'ImagerySource TileGrid TerrainSet TileSourceOptions GeoTiffSourceOptions HeightmapSourceOptions LandscapeSource Bytes TiledEntry TiledRegions TiledProperties HeightmapFormat Heightmap HeightmapOptions TiledChunkData TiledMap TiledObjectData TiledOptions TiledRegionData TiledTileset LdtkOptions TileFrame TileImageData TileLayer TileMap TileMapInfo TileMatrix TilePicture TileRectangle TileRegions TileShape TiledTile',
  },
  './pixi': PIXI,
  './pixi-layers': PIXI,
  './gpu': {
    values: 'BATCH_GLSL BatchBuffers LANDSCAPE_GLSL LandscapeBuffers GROUND_TEXTURE_GLSL GroundTextureBuffers',
    types: 'BuffersOptions DrawRecords LandscapeRecords LayeredTextureData TextureData',
  },
  './three': THREE,
  './three-webgpu': { ...THREE, values: `${THREE.values} nearlands` },
  './agents': {
    values: 'addAgent addWalkGrid AgentState moveAgents setGoal',
    types: 'Agent AgentOptions Goal WalkGridOptions',
  },
  './net': {
    values: `addClient attachClient attachServer Networked NetworkedEverywhere receiveUpdate sendUpdates
      applyInputs playerOf receiveInput sendEvent sendInput smoothEntities`,
    types: 'AddClientOptions ClientOptions EventOptions NetworkedObject ServerOptions Step',
  },
  './store': { values: 'attachStore flushStore', types: 'Database StoreOptions' },
  './rapier': { values: 'attachRapier ownerOfCollider shiftOrigin', types: 'ColliderOwner RapierOptions' },
  './worker': { values: 'createBuilder serveJobs', types: 'AnyWorker Builder BuilderOptions JobOptions Jobs' },
  './testing': {
    values: 'createFlakyLoader createManualLoader createTestWorld',
    types: 'Clock FlakyOptions Loader ManualLoader PendingLoad TestWorld TestWorldOptions',
  },
}

const { exports } = JSON.parse(readFileSync(inRepository('package.json'), 'utf8'))
const namesIn = (text) => (text.match(/\S+/g) ?? []).sort()

const files = Object.keys(ENTRIES).flatMap((entry) => inRepository(exports[entry].types))
const program = ts.createProgram(files, {
  allowJs: true,
  noLib: true,
  types: [],
  moduleResolution: ts.ModuleResolutionKind.Bundler,
})
const checker = program.getTypeChecker()
const resolved = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol)

/** What a built file exports, as the compiler sees it. Importing it would need a browser for Pixi, and show no types. */
const symbolsOf = (path) =>
  checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(inRepository(path))))
const exportsOf = (path, flags) =>
  symbolsOf(path)
    .filter((symbol) => resolved(symbol).flags & flags)
    .map(({ name }) => name)
    .sort()

test('package.json has these entries and no others', () => {
  expect(Object.keys(exports)).toEqual([...Object.keys(ENTRIES), './package.json'])
})

test.each(Object.entries(ENTRIES))('the entry %s exports exactly what is listed', (entry, { values, types }) => {
  expect(exportsOf(exports[entry].types, ts.SymbolFlags.Value)).toEqual(namesIn(values))
  expect(exportsOf(exports[entry].types, ts.SymbolFlags.All)).toEqual(namesIn(`${values} ${types}`))
})

test('the reference names every function, class and constant', () => {
  const reference = readFileSync(inRepository('docs/api.md'), 'utf8')
  const names = Object.values(ENTRIES).flatMap(({ values }) => namesIn(values))
  expect(names.filter((name) => !new RegExp(`\`${name}[\`(]`).test(reference))).toEqual([])
})

test('every type that a public declaration names is exported by that name', () => {
  const symbols = Object.keys(ENTRIES).flatMap((entry) => symbolsOf(exports[entry].types).map(resolved))
  const names = new Set(symbols.map(({ name }) => name))
  const [seen, unnamed] = [new Set(), new Set()]
  const visit = (node) => {
    const name = ts.isTypeReferenceNode(node)
      ? node.typeName
      : ts.isExpressionWithTypeArguments(node) && node.expression
    const symbol = name && checker.getSymbolAtLocation(name)
    for (const declaration of symbol ? (resolved(symbol).declarations ?? []) : []) {
      if (ts.isTypeParameterDeclaration(declaration) || declaration.getSourceFile().fileName.includes('node_modules'))
        continue
      if (!names.has(declaration.name.text)) unnamed.add(declaration.name.text)
      if (seen.size < seen.add(declaration).size) visit(declaration)
    }
    ts.forEachChild(node, visit)
  }
  for (const symbol of symbols) symbol.declarations.forEach(visit)
  expect(seen.size).toBeGreaterThan(50)
  expect([...unnamed]).toEqual([])
})

test("no published declaration names a feature's state", () => {
  const published = readdirSync(inRepository('dist'), { recursive: true }).filter((path) => path.endsWith('.d.ts'))
  const texts = published.map((path) =>
    readFileSync(inRepository(`dist/${path}`), 'utf8').replace(/\/\*[\s\S]*?\*\//g, ''),
  )
  expect(published.length).toBeGreaterThan(30)
  expect(
    published.filter((_, i) =>
      /\b(Context|Streaming|Detection|Tracked|Resident|TreeStore|TerrainData)\b/.test(texts[i]),
    ),
  ).toEqual([])
})
