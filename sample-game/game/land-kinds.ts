// The endless land: a landscape and a grid of regions, both of which the worker builds.

import { addComponent, hasComponent, query } from 'bitecs'
import type { Vector } from 'nearlands'
import { addCluster, addGrid, addLandscape, defineKind, entityOf, type GridCell, IdList, objectOf } from 'nearlands'
import { isTree } from '../art/sprites.js'
import { REGION_SIZE, SPACING } from '../land/land.js'
import { Plant } from '../land/plants.js'
import type { Region } from '../land/region.js'
import { Cell, distanceTo, Position, Tree } from './components.js'
import { clearCrag } from './errands.js'
import { clearPaths } from './soil.js'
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

/** One of the regions' trees. The next visit overwrites it. */
const tree = { x: 0.5, y: 0.5, z: 0.5, region: 0, handle: 0, sprite: 0, scale: 0.5, tint: 0.5 }
const handles = new IdList()

/** Visits the trees that are still instances, among them all whose feet are within a radius. */
export function forEachTreeNear(game: Game, point: Vector, radius: number, visit: (found: typeof tree) => void): void {
  for (const region of query(game, [Cell])) {
    if (distanceTo(region, point.x, point.y) > radius + REGION_SIZE * 0.71) continue
    const { woods } = Cell.region[region]
    const { transforms, custom, origin, slots, stride } = woods
    woods.queryNear(point, radius, handles)
    for (let i = 0; i < handles.count; i++) {
      const slot = slots[handles.ids[i]]
      tree.region = region
      tree.handle = handles.ids[i]
      tree.sprite = custom[slot * Plant.stride + Plant.sprite]
      tree.tint = custom[slot * Plant.stride + Plant.tint]
      tree.x = origin.x + transforms[slot * stride]
      tree.y = origin.y + transforms[slot * stride + 1]
      tree.z = transforms[slot * stride + 2]
      tree.scale = transforms[slot * stride + 3]
      if (isTree(tree.sprite)) visit(tree)
    }
  }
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
  const { builder } = game
  game.landscape = addLandscape(game, {
    kind: 'land',
    spacing: SPACING,
    reach: 32_000,
    heights: (grid, signal) => overNetwork(game, () => builder.run('tile', grid, { signal })),
  })

  defineKind<Region, GridCell, { felled: number[] }>(game, 'region', {
    load: ({ data }, signal) => overNetwork(game, () => builder.run('region', data, { signal })),
    spawn(eid, _, region, saved) {
      addComponent(game, eid, Cell)
      Cell.region[eid] = region
      Cell.felled[eid] = saved?.felled ?? []
      for (const handle of Cell.felled[eid]) region.woods.remove(handle)
      for (const tree of query(game, [Tree])) uproot(game, tree)
      clearPaths(game, region.woods)
      clearCrag(game, region.woods)

      addCluster(game, region.woods, { owner: eid, batch: 'woods', builder })
    },
    contents: (region) => region.objects,
    save: (eid) => (Cell.felled[eid].length > 0 ? { felled: Cell.felled[eid] } : undefined),
    despawn(eid) {
      delete Cell.region[eid]
    },
  })
  addGrid(game, { kind: 'region', cellSize: REGION_SIZE })
}
