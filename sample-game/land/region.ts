// One cell of the endless grid: its woods, and the objects that live there.
import type { GridCell, InstanceSet, ObjectInput } from 'nearlands'
import { randomFrom } from '../maths.js'
import { buildGround, type Ground, spotOn, steepness } from './ground.js'
import { type Land, REGION_SIZE, SNOW_LINE } from './land.js'
import { plantWoods } from './plants.js'

export interface Region {
  woods: InstanceSet
  objects: ObjectInput[]
}

export type Species = 'sheep' | 'deer' | 'fox' | 'wisp'

function settle(land: Land, ground: Ground, { column, row }: GridCell): ObjectInput[] {
  const random = randomFrom(land.seed, column, row, 3)
  const objects: ObjectInput[] = []
  const anywhere = (): [number, number] => [20 + random() * (REGION_SIZE - 40), 20 + random() * (REGION_SIZE - 40)]
  const add = (kind: string, u: number, v: number, data?: Species): void => {
    const spot = spotOn(ground, u, v)
    if (spot.bed < 1 || spot.z > SNOW_LINE || steepness(spot) > 0.6) return
    const { x, y, z } = spot
    objects.push({
      key: `${kind}:${column},${row}:${objects.length}`,
      kind,
      x,
      y,
      z,
      size: 4,
      data,
      layer: data === 'wisp' ? 'night' : undefined,
    })
  }
  for (let i = 0; i < 14; i++) add('chest', ...anywhere())
  for (let i = 0; i < 70; i++) add('glowcap', ...anywhere())
  for (let herd = 0; herd < 14; herd++) {
    const [u, v] = anywhere()
    const { x, y, z } = spotOn(ground, u, v)
    const species = random() < 0.25 ? 'fox' : land.woods(x, y, z) > 0.2 || random() < 0.3 ? 'deer' : 'sheep'
    const count = { fox: 1, deer: 3, sheep: 5 }[species]
    for (let i = 0; i < count; i++) add('animal', u + random() * 20 - 10, v + random() * 20 - 10, species)
  }
  for (let i = 0; i < 150; i++) add('animal', ...anywhere(), 'wisp')
  return objects
}

export function buildRegion(land: Land, cell: GridCell): Region {
  const ground = buildGround(land, cell.column * REGION_SIZE, cell.row * REGION_SIZE, REGION_SIZE)
  return {
    woods: plantWoods(land, ground, cell.column, cell.row),
    objects: settle(land, ground, cell),
  }
}
