// The endless land: two grids whose cells the worker builds.
import { addComponent, hasComponent, query } from 'bitecs'
import {
  addCluster,
  addGrid,
  addTerrainPatch,
  defineKind,
  entityOf,
  type GridCell,
  hiddenByTerrain,
  type InstanceSet,
  objectOf,
} from 'nearlands'
import { MEADOW_SIZE, REGION_SIZE } from '../land/land.js'
import type { Region } from '../land/region.js'
import { Cell, Paint, Position, Tall, Tree } from './components.js'
import type { Game } from './state.js'

/** The instance that a tree was. */
export interface TreeData {
  handle: number
  sprite: number
  scale: number
}

export const regionKeyAt = (x: number, y: number): string =>
  `region:${Math.floor(x / REGION_SIZE)},${Math.floor(y / REGION_SIZE)}`

export const regionAt = (game: Game, x: number, y: number): number | undefined => entityOf(game, regionKeyAt(x, y))

/** Takes the instance that a tree was out of its woods, once both the tree and its region have spawned. */
export function uproot(game: Game, tree: number): void {
  const region = regionAt(game, Position.x[tree], Position.y[tree])
  const object = objectOf<TreeData>(game, tree)
  if (!region || !object || !hasComponent(game, region, Cell)) return
  if (Cell.region[region].woods.remove(object.data.handle)) Cell.felled[region].push(object.data.handle)
}

/** The inspector can make loads as slow and unreliable as a bad connection would. */
async function overNetwork<T>({ settings }: Game, load: () => Promise<T>): Promise<T> {
  if (settings.flakyNetwork) {
    await new Promise((resolve) => setTimeout(resolve, 200 + Math.random() * 1500))
    if (Math.random() < 0.3) throw new Error('The flaky network dropped it.')
  }
  return load()
}

export function defineLand(game: Game): void {
  const { builder, settings } = game

  defineKind<Region, GridCell, { felled: number[] }>(game, 'region', {
    load: ({ data }, signal) => overNetwork(game, () => builder.run('region', data, { signal })),
    spawn(eid, _, region, saved) {
      addComponent(game, eid, Cell)
      Cell.region[eid] = region
      Cell.felled[eid] = saved?.felled ?? []
      for (const handle of Cell.felled[eid]) region.woods.remove(handle)
      for (const tree of query(game, [Tree])) uproot(game, tree)

      // Both go when their owner does.
      Paint.texture[addTerrainPatch(game, region.terrain, { owner: eid, cull: true })] = region.texture
      addComponent(game, addCluster(game, region.woods, { owner: eid, occluded: hiddenByTerrain, builder }), Tall)
    },
    contents: (region) => region.objects,
    save: (eid) => (Cell.felled[eid].length > 0 ? { felled: Cell.felled[eid] } : undefined),
    despawn(eid) {
      delete Cell.region[eid]
    },
  })
  addGrid(game, { kind: 'region', cellSize: REGION_SIZE })

  defineKind<InstanceSet, GridCell>(game, 'meadow', {
    load: ({ data }, signal) =>
      overNetwork(game, () => builder.run('meadow', { ...data, density: settings.density }, { signal })),
    spawn: (eid, _, grass) => addCluster(game, grass, { owner: eid }),
  })
  addGrid(game, { kind: 'meadow', cellSize: MEADOW_SIZE })
}
