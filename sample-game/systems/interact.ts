import { hasComponent } from 'bitecs'
import { destroyObject, IdList, objectOf, queryNear, type Vector } from 'nearlands'
import { Sprite } from '../art/sprites.js'
import { Animal, Beacon, Chest, Glowcap, Look, placeOf } from '../game/components.js'
import { ERRANDS, lackOf, nextBeacon } from '../game/errands.js'
import { GIFTS } from '../game/gifts.js'
import type { Game, Target } from '../game/state.js'
import { beginChop } from './chop.js'
import { addSparks } from './sparks.js'
import { rest } from './turn-day.js'

const CHEST_WOOD = 3
const hits = new IdList()
const here: Vector = { x: 0, y: 0, z: 0 }

const ACTIONS: Record<Target['action'], (game: Game, eid: number) => void> = {
  none() {},
  chop: beginChop,
  rest,
  open(game, eid) {
    Chest.open[eid] = true
    Look.sprite[eid] = Sprite.chest + 1
    game.progress.opened++
    game.progress.wood += CHEST_WOOD
    const gift = Object.values(GIFTS).find(({ chest }) => chest === game.progress.opened)
    game.news.push(gift ? gift.news : `Dry kindling: ${CHEST_WOOD} wood`)
    addSparks(game, game.target, Sprite.log, CHEST_WOOD, 1)
  },
  greet(game, eid) {
    if (!Animal.met[eid]) game.progress.met++
    Animal.met[eid] = true
    Animal.loyal[eid] = game.time + 90
    game.news.push(`The ${Animal.species[eid]} comes along for a while`)
    addSparks(game, game.target, Sprite.heart, 4, 1.4, 3)
  },
  talk(game) {
    game.news.push(`“${ERRANDS[nextBeacon(game)]?.hint ?? 'All five! We can see them from our beds.'}”`)
  },
  light(game, eid) {
    const { progress, news } = game
    const lack = lackOf(game, Beacon.index[eid])
    if (lack) {
      news.push(lack)
      return
    }
    progress.wood -= ERRANDS[Beacon.index[eid]].wood
    progress.lit[Beacon.index[eid]] = true
    news.push('It burns! Its flame, top left, brings you back here')
    addSparks(game, game.target, Sprite.glow, 18, 6, 3)
  },
}

/** Does what the player asked for, and picks up the glowcap underfoot. */
export function interact(game: Game): void {
  if (game.intent.act && game.target.action !== 'none') {
    ACTIONS[game.target.action](game, game.target.eid)
    game.changed = true
  }
  game.intent.act = false

  queryNear(game, placeOf(game.hero, here), 0, hits)
  for (let i = 0; i < hits.count; i++) {
    const key = hasComponent(game, hits.ids[i], Glowcap) ? objectOf(game, hits.ids[i])?.key : undefined
    if (key === undefined) continue
    destroyObject(game, key)
    if (game.time > game.hasteUntil) game.news.push('A glowcap: your feet feel light')
    game.hasteUntil = game.time + 8
    game.changed = true
    addSparks(game, here, Sprite.glow + 1, 6, 0.6, 3)
  }
}
