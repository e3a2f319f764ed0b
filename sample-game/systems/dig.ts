import { addObjects, editLandscape, getObject, heightAt, savedOf, setSaved } from 'nearlands'
import { Sprite } from '../art/sprites.js'
import { Position } from '../game/components.js'
import { hasEmber } from '../game/errands.js'
import { hasGift } from '../game/gifts.js'
import { paintPit } from '../game/soil.js'
import type { Game } from '../game/state.js'
import { SPACING } from '../land/land.js'
import { solidsNear } from './solids.js'
import { addSparks } from './sparks.js'

// The spade. The landscape keeps the hole, the soil its colour, and an object how deep it is.

const STROKE_DEPTH = 0.7
const MOST_STROKES = 3
/** A pit stays this far above the sea. */
const DRY = 0.15

export function dig(game: Game): void {
  const { intent, hero, news } = game
  const wanted = intent.dig && !game.journey
  intent.dig = false
  if (!wanted) return
  const [x, y] = [Position.x[hero], Position.y[hero]].map((metres) => Math.round(metres / SPACING) * SPACING)
  const place = { x, y, z: Position.z[hero] }
  const key = `pit:${x},${y}`
  const strokes = savedOf<number>(game, key) ?? 0
  const solids = solidsNear(game, place, SPACING)
  const crowded = solids.some(
    (u, i) => i % 3 === 0 && Math.hypot(u - x, solids[i + 1] - y) < solids[i + 2] + SPACING * 0.7,
  )
  const around = [0, 1, 2, 3].map((i) => ({
    x: x + Math.cos(i * 1.571) * SPACING,
    y: y + Math.sin(i * 1.571) * SPACING,
  }))
  if (![place, ...around].every((point) => heightAt(game, point) > 0.03))
    return void news.push('Too near the water to dig')
  const fromEmber = Math.hypot(x - game.ember.x, y - game.ember.y)
  // No tree may keep the ember from being found.
  if (crowded && fromEmber > SPACING) return void news.push('No room to dig here. Try open ground')
  if (strokes === MOST_STROKES) return void news.push('The spade rings on rock')

  const hadEmber = hasEmber(game)
  setSaved(game, key, strokes + 1)
  if (!hadEmber && hasEmber(game)) news.push('The ember! It still glows')
  else if (!hadEmber && fromEmber < 60)
    news.push(`The earth is ${fromEmber < 13 ? 'hot' : fromEmber < 28 ? 'warm' : 'barely warm'}`)
  if (!getObject(game, key)) addObjects(game, [{ key, kind: 'pit', ...place, size: 8, persistent: true }])
  addSparks(game, place, Sprite.clod, 9, 0.3)
  if (strokes + 1 === MOST_STROKES) {
    const wood = hasGift(game, 'spade') ? 4 : 2
    game.progress.wood += wood
    news.push(`An old bog oak: ${wood} wood`)
    addSparks(game, place, Sprite.log, wood, 1)
  }
  paintPit(game, place, strokes + 1)
  editLandscape(game, game.landscape, [x, y, 0, x, y, 0], (height) =>
    Math.max(height - STROKE_DEPTH, Math.min(height, DRY)),
  ).then(
    () => Object.assign(game, { changed: true }),
    (error) => game.ended || console.error(error),
  )
}
