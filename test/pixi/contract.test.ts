// What both adapters promise, short of drawing: Pixi's containers need no browser.
import { Container as Container7 } from '@pixi/display'
import { addComponent, addEntity, createWorld, entityExists, removeComponent, removeEntity, resetWorld } from 'bitecs'
import { Container as Container8 } from 'pixi.js'
import { describe, expect, test, vi } from 'vitest'
import * as nearlands from '../../src/index.ts'
import * as adapter8 from '../../src/pixi.ts'
import * as adapter7 from '../../src/pixi-layers.ts'
import { createTestWorld } from '../../src/testing.ts'

// Pixi 8 reads it on import, and Node 20 has none.
vi.hoisted(() => vi.stubGlobal('navigator', { userAgent: '' }))

const { addDetector, addObjects, addSpatialBounds, addViewer, defineKind, entityOf, Viewpoint } = nearlands

describe.each([
  { version: 8, adapter: adapter8, Container: Container8, Foreign: Container7, depth: 'zIndex', use: 'pixi-layers' },
  { version: 7, adapter: adapter7, Container: Container7, Foreign: Container8, depth: 'zOrder', use: 'pixi' },
])('Pixi $version', ({ adapter, Container, Foreign, depth, use }) => {
  const { attachPixi, bindDisplay, syncDisplays, addDebugOverlay } = adapter
  const placeOf = (display) => [display.x, display.y, display[depth]]
  const countOf = (display) => display.children.reduce((sum, child) => sum + countOf(child), 1)

  function setUp(worldOptions = { flat: true }, options = undefined) {
    const t = createTestWorld(worldOptions)
    const view = attachPixi(t.world, options)
    const eid = t.addEntityAt({ x: 10, y: 20, z: 30 })
    const bind = (options, to = eid) => bindDisplay(t.world, to, new Container(), options)
    return { ...t, view, eid, bind }
  }

  /** One crate, in reach of the entity `eid`. `displays` gains one with each spawn. */
  async function withCrate(worldOptions = {}, afterBinding = () => {}) {
    const t = setUp({ flat: true, ...worldOptions })
    const displays = []
    const spawn = (eid) => {
      displays.push(t.bind({}, eid))
      afterBinding()
    }
    defineKind(t.world, 'crate', { spawn })
    addObjects(t.world, [{ key: 'crate', kind: 'crate', x: 40, y: 20, size: 10 }])
    addDetector(t.world, { follow: t.eid, radius: 100 })
    const goTo = async (x) => {
      t.moveTo(t.eid, { x, y: 20 })
      await t.settle()
      syncDisplays(t.world)
    }
    const emptyCount = countOf(t.view)
    await goTo(10)
    return { ...t, displays, goTo, emptyCount }
  }

  describe('placing', () => {
    test('a display is placed when bound, and follows at each sync', () => {
      const { world, eid, bind, moveTo } = setUp()
      const display = bind()
      expect(placeOf(display)).toEqual([10, 20, 20])
      moveTo(eid, { x: -5, y: 7.5 })
      expect(syncDisplays(world)).toBe(world)
      expect(placeOf(display)).toEqual([-5, 7.5, 7.5])
    })

    test('an offset moves the depth along, unless that is fixed', () => {
      const { bind } = setUp()
      expect(placeOf(bind({ offset: { x: 1, y: 2 } }))).toEqual([11, 22, 22])
      expect(placeOf(bind({ offset: { x: 1, y: 2 }, depth: 0 }))).toEqual([11, 22, 0])
    })

    test('by default the ground is seen from above, whichever axis is up', () => {
      expect(placeOf(setUp({ up: 'z' }).bind())).toEqual([10, 20, 20])
      expect(placeOf(setUp({ up: 'y' }).bind())).toEqual([10, 30, 30])
      expect(placeOf(setUp({ up: 'y', flat: true }).bind())).toEqual([10, 20, 20])
    })

    test('project gives the place and the depth', () => {
      const project = (point) => {
        const { x, y, z } = point
        Object.assign(point, { x: x - y, y: (x + y) / 2 - z, z: x + y })
      }
      expect(placeOf(setUp({}, { project }).bind())).toEqual([-10, -15, 30])
    })

    test('a display waits for its entity to get a position', () => {
      const { world, bind, moveTo } = setUp()
      const eid = addEntity(world)
      const display = bind({}, eid)
      syncDisplays(world)
      expect(placeOf(display)).toEqual([0, 0, 0])
      moveTo(eid, { x: 3, y: 4 })
      syncDisplays(world)
      expect(placeOf(display)).toEqual([3, 4, 4])
    })

    test('a display keeps a parent of its own, which outlives it', () => {
      const { world, view, eid } = setUp()
      const parent = view.addChild(new Container())
      const display = bindDisplay(world, eid, parent.addChild(new Container()))
      expect(display.parent).toBe(parent)
      expect(placeOf(display)).toEqual([10, 20, 20])
      removeEntity(world, eid)
      expect([display.destroyed, parent.destroyed, parent.children.length]).toEqual([true, false, 0])
    })

    test('two worlds do not share their displays', () => {
      const [first, second] = [setUp(), setUp()]
      const displays = [first.bind(), second.bind()]
      expect(first.eid).toBe(second.eid)
      removeEntity(first.world, first.eid)
      expect(displays.map((display) => display.destroyed)).toEqual([true, false])
    })
  })

  describe('hiding', () => {
    test('a culled entity is hidden until it is in view; one without bounds never is', async () => {
      const { world, eid, bind, step, addEntityAt } = setUp()
      addSpatialBounds(world, eid, { size: 4 })
      const displays = [bind(), bind({}, addEntityAt({ x: 10, y: 20 }))]
      const shown = async () => {
        await step()
        syncDisplays(world)
        return displays.map((display) => display.visible)
      }
      expect(await shown()).toEqual([true, true])
      const viewpoint = new Viewpoint().setRect(100, 0, 50, 50, 50)
      const viewer = addViewer(world, viewpoint)
      expect(await shown()).toEqual([false, true])
      viewpoint.setRect(0, 0, 50, 50, 50)
      expect(await shown()).toEqual([true, true])
      removeEntity(world, viewer)
      expect(await shown()).toEqual([true, true])
    })

    test('Visible decides, whoever wrote it', async () => {
      const { world, eid, bind, step, addEntityAt } = setUp()
      const entities = [eid, addEntityAt({ x: 900, y: 0 })]
      const displays = entities.map((one) => bind({}, one))
      for (const one of entities) addSpatialBounds(world, one)
      addViewer(world, new Viewpoint().setRect(0, 0, 50, 50, 50))
      const shown = () => syncDisplays(world) && displays.map((display) => display.visible)
      await step()
      removeComponent(world, entities[0], nearlands.Visible)
      addComponent(world, entities[1], nearlands.Visible)
      expect(shown()).toEqual([false, true])
      await step()
      expect(shown()).toEqual([true, false])
    })

    test('a cached object that is back in view is shown in that frame', async () => {
      const { world, displays, goTo, step } = await withCrate({ refreshMs: 1000, cache: { ms: Infinity } })
      const viewpoint = new Viewpoint().setRect(900, 0, 200, 50, 50)
      addViewer(world, viewpoint)
      await goTo(1000)
      viewpoint.setRect(0, 0, 200, 50, 50)
      await step(1)
      syncDisplays(world)
      expect(displays[0].visible).toBe(true)
    })

    test('without a viewer a cached object is drawn, and comes back with the same display', async () => {
      const { displays, goTo } = await withCrate()
      await goTo(1000)
      expect([displays[0].visible, displays[0].destroyed]).toEqual([true, false])
      await goTo(10)
      expect(displays.map((display) => display.visible)).toEqual([true])
    })
  })

  describe('destroying', () => {
    test.each([
      ['a despawn', ({ goTo }) => goTo(1000)],
      ['removeEntity', ({ world }) => removeEntity(world, entityOf(world, 'crate'))],
      ['destroyObject', ({ world }) => nearlands.destroyObject(world, 'crate')],
      ['removeObject', ({ world }) => nearlands.removeObject(world, 'crate')],
      ['detachNearlands', ({ world }) => nearlands.detachNearlands(world)],
    ])('%s destroys the display and all inside it', async (_, end) => {
      const t = await withCrate({ cache: { max: 0 } })
      const grandchild = t.displays[0].addChild(new Container()).addChild(new Container())
      await end(t)
      expect([t.displays[0].destroyed, grandchild.destroyed]).toEqual([true, true])
      expect(countOf(t.view)).toBe(t.emptyCount)
      expect(t.errors).toEqual([])
    })

    test('a spawn that throws leaves no display', async () => {
      const { displays, errors } = await withCrate({}, () => {
        throw new Error('no lid')
      })
      expect(displays.map((display) => display.destroyed)).toEqual([true])
      expect(errors.map((error) => error.message)).toEqual(['no lid'])
    })

    test("after detachNearlands, the game's own entities keep their displays until they go", () => {
      const { world, eid, bind } = setUp()
      const display = bind()
      nearlands.detachNearlands(world)
      expect(display.destroyed).toBe(false)
      removeEntity(world, eid)
      expect(display.destroyed).toBe(true)
    })

    test.each([undefined, { children: true }])('view.destroy(%j) destroys all, and allows a new view', (options) => {
      const { world, view, eid, bind } = setUp()
      const displays = [bind(), bind({ layer: 'shadow' })]
      view.destroy(options)
      expect(displays.map((display) => display.destroyed)).toEqual([true, true])
      expect(entityExists(world, eid)).toBe(true)
      attachPixi(world)
      const next = bind()
      removeEntity(world, eid)
      expect(next.destroyed).toBe(true)
    })

    test("resetWorld ends every display, and the new game's ids get none of them", () => {
      const { world, bind, Position, addEntityAt, eid } = setUp()
      const old = bind()
      nearlands.attachNearlands(resetWorld(world), { position: Position })
      expect(addEntityAt({ x: 1, y: 2 })).toBe(eid)
      const fresh = bind()
      expect([old.destroyed, fresh.destroyed]).toEqual([true, false])
      removeEntity(world, eid)
      expect(fresh.destroyed).toBe(true)
    })

    test('a recycled id inherits nothing', async () => {
      const { world, displays, goTo, bind, addEntityAt } = await withCrate()
      await goTo(1000)
      const cached = entityOf(world, 'crate')
      removeEntity(world, cached)
      expect(addEntityAt({ x: 1, y: 2 })).toBe(cached)
      const display = bind({}, cached)
      syncDisplays(world)
      expect([displays[0].destroyed, display.destroyed, display.visible]).toEqual([true, false, true])
      expect(placeOf(display)).toEqual([1, 2, 2])
    })

    test('the game may destroy a display itself, and bind another', () => {
      const { world, eid, bind, moveTo, errors } = setUp()
      const [first, second] = [bind(), bind()]
      first.destroy()
      const third = bind()
      moveTo(eid, { x: 1, y: 2 })
      syncDisplays(world)
      expect([second.x, third.x]).toEqual([1, 1])
      removeEntity(world, eid)
      expect([second.destroyed, third.destroyed]).toEqual([true, true])
      expect(errors).toEqual([])
    })

    test.each(['display', 'child'])("a %s's listener that throws is reported, and stops nothing", (thrower) => {
      const { world, eid, bind, errors } = setUp()
      const [display, other] = [bind(), bind()]
      const child = display.addChild(new Container())
      ;({ display, child })[thrower].on('destroyed', () => {
        throw new Error('listener')
      })
      removeEntity(world, eid)
      expect([entityExists(world, eid), display.destroyed, other.destroyed]).toEqual([false, true, true])
      expect(errors.map((error) => error.message)).toEqual(['listener'])
    })
  })

  describe('misuse', () => {
    test('the world must be attached, and have exactly one view', () => {
      expect(() => attachPixi(createWorld())).toThrow('attachNearlands')
      const { world, addEntityAt } = createTestWorld()
      const eid = addEntityAt({ x: 0, y: 0 })
      for (const call of [syncDisplays, addDebugOverlay, () => bindDisplay(world, eid, new Container())])
        expect(() => call(world)).toThrow('this world has no Pixi view. Call attachPixi(world) first.')
      expect(() => attachPixi(world, { projection: 1 })).toThrow('attachPixi has no option "projection". Use project.')
      expect(() => attachPixi(world, { project: 'iso' })).toThrow('project must be a function, but is "iso".')
      attachPixi(world)
      expect(() => attachPixi(world)).toThrow('this world has a Pixi view already. Destroy that one first.')
    })

    test('a display must be of this Pixi, alive and unbound, for a live entity', () => {
      const { world, eid, bind } = setUp()
      const destroyed = new Container()
      destroyed.destroy()
      expect(() => bind({}, 99)).toThrow('eid is 99, which is no entity of this world')
      expect(() => bindDisplay(world, eid, new Foreign())).toThrow(
        new RegExp(`use nearlands/${use}[;)].*but is an object`),
      )
      for (const display of [destroyed, bind()])
        expect(() => bindDisplay(world, eid, display)).toThrow(`for entity ${eid} is destroyed or bound already`)
    })

    test.each([
      [{ layers: 'actor' }, 'bindDisplay has no option "layers". Use layer, offset, depth.'],
      [{ layer: 'sky' }, 'layer must be "ground" or "shadow" or "actor" or "overlay", but is "sky".'],
      [{ offset: { x: 0, y: NaN } }, 'offset.y must be a finite number, but is NaN.'],
      [{ offset: [1, 2] }, 'offset must be an object with x and y, but is [1, 2].'],
      [{ offset: 8 }, 'offset must be an object with x and y, but is 8.'],
      [{ depth: '3' }, 'depth must be a finite number, but is "3".'],
    ])('the options %j are refused, and leave the display free', (options, message) => {
      const { world, eid } = setUp()
      const display = new Container()
      expect(() => bindDisplay(world, eid, display, options)).toThrow(message)
      expect(bindDisplay(world, eid, display).x).toBe(10)
    })
  })
})
