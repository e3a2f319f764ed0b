// Felling a tree. Until the axe is raised it is one instance among many thousands; from then on it is an object.
import { addObjects, explainObject } from 'nearlands'
import { Sprite } from '../art/sprites.js'
import { Cell, Look, Position, Tree } from '../game/components.js'
import { hasGift } from '../game/gifts.js'
import type { TreeData } from '../game/land-kinds.js'
import { type Game, HITS_TO_FELL } from '../game/state.js'
import { Plant } from '../land/plants.js'
import { addSparks } from './sparks.js'

export const SWING_SECONDS = 0.4

export function beginChop(game: Game): void {
  const { eid, handle, x, y, z } = game.target
  game.intent.goal = undefined
  if (game.swingAt < 0) game.swingAt = game.time
  Look.facing[game.hero] = x < Position.x[game.hero] ? -1 : 1
  if (handle < 0) return

  const { woods } = Cell.region[eid]
  const slot = woods.slots[handle]
  const key = `tree:${Math.round(x * 10)},${Math.round(y * 10)}`
  const data: TreeData = {
    handle,
    sprite: woods.custom[slot * Plant.stride + Plant.sprite],
    scale: woods.transforms[slot * woods.stride + 3],
  }
  if (explainObject(game, key).state === 'unknown')
    addObjects(game, [{ key, kind: 'tree', x, y, z, size: 28, data, persistent: true }])
}

/** Lands a blow at the end of each swing, until the tree falls or the hero walks off. */
export function chop(game: Game): void {
  const { target, time } = game
  if (target.action !== 'chop') game.swingAt = -1
  if (game.swingAt < 0 || time < game.swingAt + SWING_SECONDS || target.handle >= 0) return
  const tree = target.eid
  game.swingAt = Tree.struckAt[tree] = time
  game.changed = true
  addSparks(game, target, Sprite.leaf, 7, 4.5)
  if (++Tree.hits[tree] < HITS_TO_FELL) return

  game.swingAt = -1
  game.progress.felled++
  const wood = hasGift(game, 'axe') ? 3 : 2
  game.progress.wood += wood
  game.news.push(`Timber! ${wood} wood`)
  addSparks(game, target, Sprite.log, wood, 1)
}
