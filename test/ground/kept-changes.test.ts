// What players do to the ground outlasts the order of loading, and a change of options.
import * as N from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'
import { sourceOf } from '../support/landscape.ts'

const addLand = (world) => N.addLandscape(world, { heights: sourceOf(() => 0), reach: 2000 })
const heightOf = async (world, land) => (await N.heightfieldOf(world, land, [0, 0, 0, 1, 1, 0])).heights[0]
const yard = (z, more) => ({ key: 'yard', points: [{ x: 0, y: 0, z }], width: 10, ...more })

test('a dig and a stroke of paint that are under way outlast a change of reach', async () => {
  const { world } = createTestWorld()
  const land = addLand(world)
  const soil = N.addGroundTexture(world, land, { name: 'soil' })
  const dig = N.editLandscape(world, land, [0, 0, 0, 1, 1, 0], () => -4)
  const stroke = N.paintGround(world, soil, [0, 0, 0, 1, 1, 0], (rgba) => rgba.set([9]))
  N.componentsOf(world).Landscape.reach[land] = 4000
  N.updateNearlands(world)
  await Promise.all([dig, stroke])
  expect([await heightOf(world, land), N.saveState(world).paint[0].runs[0]]).toEqual([-4, [0, 0, 9, 9]])
})

test.each(['load load build', 'load build load', 'build load load'])(
  "saved stamps stand once, and over the game's own, after: %s",
  async (order) => {
    const played = createTestWorld().world
    const own = addLand(played)
    N.addStamp(played, own, yard(9, { persistent: true }))
    N.addStamp(played, own, { points: [{ x: 50, y: 0, z: 8 }], width: 10, persistent: true })
    const { world } = createTestWorld()
    let land
    for (const step of order.split(' ')) {
      if (step === 'load') N.loadState(world, N.saveState(played))
      else {
        land = addLand(world)
        N.addStamp(world, land, yard(1))
      }
    }
    expect([await heightOf(world, land), N.saveState(world).stamps]).toEqual([9, N.saveState(played).stamps])
  },
)
