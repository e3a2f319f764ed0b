import { addComponent } from 'bitecs'
import type { Vector } from 'nearlands'
import { addObjects, addSpatialBounds, defineKind } from 'nearlands'
import { Sprite } from '../art/sprites.js'
import { addLook, Folk, House } from './components.js'
import type { Game } from './state.js'

// A hamlet is a region of houses. From afar one picture stands for it, and the library swaps the two in one frame.

function addHouse(game: Game, eid: number, day: number, night: number): void {
  addComponent(game, eid, House)
  House.day[eid] = day
  House.night[eid] = night
  addLook(game, eid, day)
}

export function addHamlets(game: Game): void {
  defineKind<undefined, Vector[]>(game, 'hamlet', {
    whole: true,
    spawn() {},
    contents: (_, { key, data }) =>
      data.map((place, i) => ({ key: `${key}:${i}`, kind: 'house', ...place, size: 18, data: i % 2 })),
  })
  defineKind<undefined, number>(game, 'house', {
    spawn: (eid, { data }) => addHouse(game, eid, Sprite.house + data, Sprite.house + data + 2),
  })
  defineKind(game, 'roofs', { spawn: (eid) => addHouse(game, eid, Sprite.roofs, Sprite.roofs + 1) })

  defineKind<undefined, number>(game, 'folk', {
    moves: false,
    spawn(eid, { x, y, data }) {
      addComponent(game, eid, Folk)
      Folk.greenX[eid] = x
      Folk.greenY[eid] = y
      Folk.angle[eid] = data * Math.PI
      Folk.coat[eid] = data
      addLook(game, eid, Sprite.folk)
      addSpatialBounds(game, eid, { size: 4 })
    },
  })

  game.survey.hamlets.forEach((houses, index) => {
    const [x, y, z] = (['x', 'y', 'z'] as const).map(
      (axis) => houses.reduce((sum, house) => sum + house[axis], 0) / houses.length,
    )
    // #region stand-in
    addObjects(game, [
      { key: `hamlet:${index}`, kind: 'hamlet', x, y, z, size: 60, data: houses },
      { key: `roofs:${index}`, kind: 'roofs', x, y: y - 12, z, size: 120, standsFor: `hamlet:${index}` },
    ])
    // #endregion
    // At night they are indoors.
    addObjects(
      game,
      [0, 1].map((data) => ({ kind: 'folk', x, y, z, size: 20, data, layer: 'day' })),
    )
  })
}
