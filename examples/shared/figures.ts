// How the farmers, the geese and the walls look.
import { hasComponent, query } from 'bitecs'
import { bindDisplay } from 'nearlands/pixi'
import { Color, Container, Graphics, Text } from 'pixi.js'
import { Facing, Farmer, Goose, TILE, world } from './meadow.js'

const labels: Text[] = []
const faces: Graphics[] = []

export function drawWall(eid: number): void {
  const half = TILE / 2
  const wall = new Graphics().roundRect(-half, -half, TILE, TILE, 5).fill('darkslategrey')
  wall.roundRect(-half, -half - 10, TILE, TILE - 4, 5).fill('slategrey')
  wall.stroke({ color: 'darkslategrey', width: 2 })
  bindDisplay(world, eid, wall)
}

function drawGoose(): Graphics {
  const goose = new Graphics().ellipse(0, 0, 16, 11).fill('white').roundRect(6, -24, 8, 24, 4).fill('white')
  return goose.poly([13, -23, 23, -19, 13, -16]).fill('orange').circle(11, -21, 1.5).fill('black')
}

function drawFarmer(eid: number): Container {
  const coat = new Color({ h: Farmer.hue[eid], s: 70, l: 50 })
  const body = new Graphics().roundRect(-12, -12, 24, 26, 9).fill(coat).circle(0, -18, 10).fill('bisque')
  body.ellipse(0, -25, 16, 5).ellipse(0, -29, 8, 6).fill('goldenrod')
  faces[eid] = new Graphics().circle(-3, -16, 1.5).circle(3, -16, 1.5).fill('black')
  const style = { fontSize: 14, fill: 'white', stroke: { color: 'black', width: 3 } }
  labels[eid] = new Text({ style, anchor: 0.5, y: -46 })
  return new Container({ children: [body, faces[eid], labels[eid]] })
}

export function drawFigure(eid: number): void {
  const shadow = new Graphics().ellipse(0, 12, 15, 6).fill({ color: 'black', alpha: 0.25 })
  const figure = hasComponent(world, eid, Goose) ? drawGoose() : drawFarmer(eid)
  bindDisplay(world, eid, new Container({ children: [shadow, figure] }))
}

export function updateFarmers(): void {
  for (const eid of query(world, [Farmer])) {
    labels[eid].text = `${Farmer.name[eid]} · ${Farmer.tilled[eid]}`
    faces[eid].x = Facing.x[eid] * 4
    faces[eid].visible = Facing.y[eid] >= 0
  }
}
