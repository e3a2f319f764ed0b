// The objects that become entities when the hero is near.

import { addComponent } from 'bitecs'
import { addSpatialBounds, addStamp, defineKind, heightAt } from 'nearlands'
import { Sprite } from '../art/sprites.js'
import type { Species } from '../land/region.js'
import { Animal, addLook, Beacon, Chest, Glowcap, Position, Tree } from './components.js'
import { type TreeData, uproot } from './land-kinds.js'
import { PIT_RADIUS } from './soil.js'
import type { Game } from './state.js'

export const NEAR_KINDS = ['chest', 'animal', 'glowcap', 'tree', 'pit', 'hamlet', 'folk']

export function defineThings(game: Game): void {
  defineKind<undefined, number>(game, 'beacon', {
    spawn(eid, { data }) {
      addComponent(game, eid, Beacon)
      Beacon.index[eid] = data
      addLook(game, eid, Sprite.beacon)
    },
  })

  defineKind<undefined, undefined, { open: true }>(game, 'chest', {
    spawn(eid, _, __, saved) {
      addComponent(game, eid, Chest)
      Chest.open[eid] = saved !== undefined
      addLook(game, eid, Sprite.chest + +Chest.open[eid])
    },
    save: (eid) => (Chest.open[eid] ? { open: true } : undefined),
  })

  defineKind(game, 'glowcap', {
    after: ['land'],
    spawn(eid, object) {
      addComponent(game, eid, Glowcap)
      addLook(game, eid, Sprite.glowcap)
      // Those that the inspector scatters do not know the ground's height.
      Position.z[eid] = heightAt(game, object) || Position.z[eid]
      addSpatialBounds(game, eid, { size: 4, moves: false })
    },
  })

  defineKind<undefined, Species, { met: true }>(game, 'animal', {
    moves: true,
    after: ['land'],
    spawn(eid, { data }, _, saved) {
      addComponent(game, eid, Animal)
      Animal.species[eid] = data
      Animal.met[eid] = saved !== undefined
      Animal.heading[eid] = Animal.speed[eid] = Animal.restless[eid] = Animal.loyal[eid] = 0
      addLook(game, eid, Sprite[data])
    },
    save: (eid) => (Animal.met[eid] ? { met: true } : undefined),
  })

  defineKind(game, 'pit', {
    spawn(eid, pit) {
      addLook(game, eid, Sprite.spade)
      addStamp(game, game.landscape, {
        key: pit.key,
        points: [pit],
        width: PIT_RADIUS * 1.9,
        heights: 'keep',
        clear: ['grass'],
      })
    },
  })

  defineKind<undefined, TreeData, { hits: number }>(game, 'tree', {
    spawn(eid, { data }, _, saved) {
      addComponent(game, eid, Tree)
      Tree.hits[eid] = saved?.hits ?? 0
      Tree.struckAt[eid] = -Infinity
      addLook(game, eid, data.sprite, data.scale)
      // The instance goes in the very frame in which the entity comes.
      uproot(game, eid)
    },
    save: (eid) => ({ hits: Tree.hits[eid] }),
  })
}
