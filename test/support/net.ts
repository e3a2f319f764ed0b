// A server and clients that all add the same land, scatter, texture and map.
import { addComponent, hasComponent, query } from 'bitecs'
import { array, f32, i8, ref, str, u16 } from 'bitecs/serialization'
import * as N from 'nearlands'
import { attachClient, attachServer, Networked } from 'nearlands/net'
import { createTestWorld } from 'nearlands/testing'
import { mountains, PINE, sourceOf } from './landscape.ts'
import { mapOf, readFiles } from './tiles.ts'

const file = await readFiles({ 'map.tmj': mapOf(96, { ground: (column) => column % 3, top: () => 0 }) })

export function addGround({ world }) {
  const land = N.addLandscape(world, { heights: sourceOf(mountains), spacing: 4, reach: 300 })
  const soil = N.addGroundTexture(world, land, { name: 'soil' })
  return { land, soil, pines: N.addScatter(world, land, { ...PINE, density: 0.01 }), map: N.addTileMap(world, file) }
}

export function createSide(options = {}) {
  const kit = createTestWorld({ cache: { max: 0 }, budget: { spawns: 1000 }, ...options })
  const components = {
    Position: kit.Position,
    Name: { serial: new Uint32Array(5000), text: str([]) },
    Stats: { a: new Int16Array(5000), b: f32([]), c: i8([]), d: u16([]), bag: array(array(u16)) },
    Friends: { best: ref([]), all: array(ref) },
    Secret: new Uint8Array(5000),
    Tag: {},
  }
  return { ...kit, components }
}

export function createServer(options) {
  const side = createSide(options)
  attachServer(side.world, { components: side.components })
  let serial = 0
  const add = (x, y, tag = Networked) => {
    const eid = side.addEntityAt({ x, y })
    N.addSpatialBounds(side.world, eid, { size: 0 })
    name(eid)
    addComponent(side.world, eid, tag)
    return eid
  }
  const name = (eid) => {
    addComponent(side.world, eid, side.components.Name)
    side.components.Name.serial[eid] = ++serial
    side.components.Name.text[eid] = `«name ${serial}» 🌲`
  }
  return { ...side, add, name }
}

export function createClient() {
  const [side, objects] = [createSide(), new Map()]
  const despawn = (eid) => objects.delete(eid) || side.errors.push(`${eid} was not spawned`)
  const spawn = (eid, object) => (objects.has(eid) ? side.errors.push(`${eid} twice`) : objects.set(eid, object))
  attachClient(side.world, { components: side.components, spawn, despawn })
  return { ...side, objects, all: () => describe(side, [...query(side.world, [Networked])], (eid) => objects.get(eid)) }
}

/** Entities as plain data, in the order of their serials. A reference is its target's serial, if that is among them. */
export function describe({ world, components }, eids, objectOf) {
  const serialOf = (eid) => (eids.includes(eid) ? components.Name.serial[eid] : 0)
  const dataOf = (name, component, eid) => {
    if (name === 'Friends') return [serialOf(component.best[eid]), component.all[eid]?.map(serialOf)]
    return name === 'Secret' ? component[eid] : Object.values(component).map((field) => structuredClone(field[eid]))
  }
  return eids
    .toSorted((a, b) => serialOf(a) - serialOf(b))
    .map((eid) => [
      objectOf(eid) && [objectOf(eid).key, objectOf(eid).kind],
      ...Object.entries(components).map(([name, one]) => hasComponent(world, eid, one) && dataOf(name, one, eid)),
    ])
}
