// A game that does everything at random, beside a plain model of what should follow. `problems` must stay empty.
import { getAllEntities, query, removeEntity } from 'bitecs'
import * as near from 'nearlands'
import { createManualLoader, createTestWorld } from 'nearlands/testing'
import { boxAround, gapTo } from './geometry.ts'
import { seeded } from './random.ts'

const CELL = 150
const KINDS = ['plain', 'slow', 'shared', 'sync', 'wolf']
const PLANNED = new Error('planned')

function contentsOf({ key, kind, x, y }) {
  const kinds = kind === 'cell' ? ['plain', 'shared', 'wolf', 'house'] : ['slow', 'wolf']
  return kinds.map((inner, i) => ({ key: `${key}/${i}`, kind: inner, x: x + i * 15 - 20, y: y - i * 9, size: i * 8 }))
}

export function createModel(seed) {
  const random = seeded(seed)
  const spot = () => ({ x: random.between(-300, 300), y: random.between(-300, 300) })
  const options = {
    flat: true,
    budget: { loads: 1 + random.int(6), spawns: 1 + random.int(12) },
    cache: { min: 0, max: random.pick([0, 3, 30]), ms: 500 },
    retry: { attempts: 2, ms: 50, stallMs: random.pick([Infinity, 200]) },
  }
  const problems = []
  const check = (ok, problem) => ok || problems.push(problem)
  const counts = { spawns: 0, releases: 0, reloads: 0, exact: 0, events: 0, stalls: 0 }

  // The model: what the game added, what has left its region, what is gone, and what each object should remember.
  const added = new Map()
  const strays = new Map()
  const destroyed = new Set()
  const memory = new Map()
  const eyes = [0, 1].map(() => ({ ...spot(), radius: random.between(60, 140) }))
  const alive = new Map()
  const assets = new Set()
  const loader = createManualLoader()
  let nextKey = 0
  let chaos = true
  let kit
  let inUpdate = { spawns: 0, despawns: 0 }
  let verbDepth = 0
  let hookDepth = 0

  const makeAsset = () => {
    const asset = { users: 0 }
    assets.add(asset)
    return asset
  }
  const forget = (key) => {
    const entry = alive.get(key)
    if (entry?.asset) entry.asset.users--
    alive.delete(key)
  }
  const newObject = (persistent) => {
    const key = random() < 0.5 ? nextKey++ : `k${nextKey++}`
    const object = { key, kind: random.pick(KINDS), ...spot(), size: random() * 30, persistent }
    ;(persistent ? strays : added).set(key, object)
    return object
  }
  const verb = (call) => {
    verbDepth++
    call()
    verbDepth--
  }
  const anyAlive = (keep = () => true) => random.pick([...alive.values()].filter(keep))

  const edits = [
    () => added.size + strays.size < 150 && near.addObjects(kit.world, [newObject(random() < 0.3)]),
    () => {
      const key = anyAlive(({ object }) => object.kind !== 'cell')?.object.key
      if (key === undefined) return
      destroyed.add(key)
      for (const map of [memory, strays, added]) map.delete(key)
      verb(() => near.destroyObject(kit.world, key))
    },
    () => {
      const key = random.pick([...added.keys()])
      if (key === undefined) return
      for (const map of [memory, strays, added]) map.delete(key)
      verb(() => near.removeObject(kit.world, key))
    },
    () => {
      const entry = anyAlive()
      if (!entry) return
      verb(() => removeEntity(kit.world, entry.eid))
      // One whose own `spawn` is still running is owed no despawn.
      if (entry.expelled === undefined) forget(entry.object.key)
      else check(alive.get(entry.object.key) !== entry, `${entry.object.key} was removed without its despawn`)
    },
    () => near.saveState(kit.world),
  ]
  const misbehave = (mayThrow = true) => {
    if (!chaos || hookDepth > 2) return
    hookDepth++
    if (random() < 0.01) random.pick(edits)()
    hookDepth--
    if (mayThrow && random() < 0.02) throw PLANNED
  }

  const hooks = {
    spawn(eid, object, asset, saved) {
      const { key } = object
      check(!alive.has(key), `${key} is doubled`)
      check(!destroyed.has(key), `${key} came back`)
      check(saved === memory.get(key), `${key} remembers ${saved}, not ${memory.get(key)}`)
      check(asset === undefined || assets.has(asset), `${key} got a released asset`)
      check(kit.Position.x[eid] === (strays.get(key) ?? object).x, `${key} is not where it went`)
      check(++inUpdate.spawns <= options.budget.spawns, 'too many spawns')
      const entry = { eid, object, asset, value: saved }
      alive.set(key, entry)
      if (asset) asset.users++
      try {
        misbehave()
      } catch (error) {
        forget(key)
        throw error
      }
      // If a verb took it away meanwhile, the despawn that follows is that verb's, and outside the budget.
      entry.expelled = near.entityOf(kit.world, key) !== eid
      counts.spawns++
    },
    save(_eid, { key }) {
      const entry = alive.get(key)
      check(entry && !destroyed.has(key), `${key} was saved though it is gone`)
      if (chaos && random() < 0.02) throw PLANNED
      if (entry.value === undefined) memory.delete(key)
      else memory.set(key, entry.value)
      return entry.value
    },
    despawn(eid, { key }) {
      check(alive.get(key)?.eid === eid, `${key} was despawned without a spawn`)
      check(near.objectOf(kit.world, eid)?.key === key, `${key} has no object in despawn`)
      inUpdate.despawns += +(verbDepth === 0 && !alive.get(key)?.expelled)
      forget(key)
      misbehave()
    },
    release(asset) {
      check(assets.delete(asset) && asset.users === 0, 'an asset was released twice, or while in use')
      counts.releases++
      if (chaos && random() < 0.02) throw PLANNED
    },
  }
  let inFlight
  const slowly = (object, signal) => {
    const mine = inFlight
    const load = { at: kit.clock.now() }
    const holding = [...mine.add(load)].filter(({ at }) => load.at - at < options.retry.stallMs)
    check(holding.length <= options.budget.loads, 'too many loads')
    return loader.load(object, signal).finally(() => mine.delete(load))
  }
  const contents = (_asset, object) => contentsOf(object)
  const definitions = {
    plain: {},
    slow: { load: slowly },
    shared: { load: slowly, assetKey: ({ x }) => Math.floor(x / 200) },
    sync: { load: () => makeAsset(misbehave()) },
    wolf: { moves: true },
    house: { contents },
    cell: { load: slowly, contents },
  }

  function gapOf(eid, { x, y }) {
    const { size } = near.objectOf(kit.world, eid)
    const half = (size[0] ?? size) / 2
    const across = Math.max(Math.abs(kit.Position.x[eid] - x) - half, 0)
    const along = Math.max(Math.abs(kit.Position.y[eid] - y) - half, 0)
    return Math.sqrt(across * across + along * along)
  }

  /** Every eye's members against brute force, and every tag against the eyes. */
  function checkReach() {
    const entities = new Set(Array.from(alive.values(), ({ eid }) => eid))
    const cached = query(kit.world, [near.OutOfBounds])
    const { spawned } = near.streamStats(kit.world)
    for (const eye of eyes.filter(({ detector }) => detector)) {
      for (const eid of eye.members)
        check(entities.has(eid) && gapOf(eid, eye) <= eye.radius * 1.1 + 1e-9, `${eid} has not left`)
      for (const eid of entities) check(eye.members.has(eid) || gapOf(eid, eye) > eye.radius, `${eid} has not entered`)
      for (const eid of cached)
        check(
          gapOf(eid, eye) > eye.radius || strays.has(near.objectOf(kit.world, eid).key),
          `${eid} is cached in reach`,
        )
    }
    check(cached.length <= spawned, 'what is not spawned is out of bounds')
  }

  const watch = () => {
    for (const eye of eyes) {
      eye.eid = kit.addEntityAt(eye)
      eye.members = new Set()
      const onEnter = (eid) => {
        check(eye.members.size < eye.members.add(eid).size, `${eid} entered twice`)
        check(gapOf(eid, eye) <= eye.radius, `${eid} entered from outside`)
        counts.events++
        misbehave()
      }
      const onLeave = (eid) => {
        check(eye.members.delete(eid), `${eid} left without entering`)
        check(near.objectOf(kit.world, eid), `${eid} left after it had gone`)
        if (chaos && random() < 0.02) throw PLANNED
      }
      eye.detector = near.addDetector(kit.world, { follow: eye.eid, radius: eye.radius, onEnter, onLeave })
    }
  }
  const onError = (error) => {
    counts.stalls += +(error.reason === 'stalled')
    check(error === PLANNED || error.reason === 'stalled', error.stack)
  }
  function start(save) {
    inFlight = new Set()
    kit = createTestWorld({ ...options, onError })
    for (const kind in definitions) near.defineKind(kit.world, kind, { ...hooks, ...definitions[kind] })
    const steps = [
      () => near.addObjects(kit.world, [...added.values()]),
      () => save && near.loadState(kit.world, JSON.parse(save)),
    ]
    for (const step of random() < 0.5 ? steps : steps.reverse()) step()
    near.addGrid(kit.world, { kind: 'cell', cellSize: CELL })
    watch()
  }

  async function update(ms) {
    inUpdate = { spawns: 0, despawns: 0 }
    await kit.step(ms)
    kit.errors.length = 0
    const stats = near.streamStats(kit.world)
    check(inUpdate.despawns <= options.budget.spawns, 'too many despawns')
    check(stats.spawned === alive.size, `${stats.spawned} are spawned, not ${alive.size}`)
    check(query(kit.world, [near.Spawned]).length === alive.size, 'the Spawned tags are wrong')
    check(query(kit.world, [near.Loading]).length === stats.loading, 'the Loading tags are wrong')
    check(
      stats.cached <= options.cache.max && query(kit.world, [near.OutOfBounds]).length >= stats.cached,
      'the cache is wrong',
    )
    for (const [key, { eid }] of alive) check(near.entityOf(kit.world, key) === eid, `${key} lost its entity`)
    checkReach()
  }
  async function calm() {
    for (let quiet = 0, steps = 0; quiet < 3 && check(steps++ < 2000, 'it never calms') === true; ) {
      const before = alive.size
      while (loader.pending.length > 0) loader.pending[0].resolve(makeAsset())
      await update(600)
      const { queued, loading, cached } = near.streamStats(kit.world)
      quiet = queued + loading + cached + loader.pending.length === 0 && alive.size === before ? quiet + 1 : 0
    }
  }

  /** The keys that brute force wants, with each radius grown by a factor. */
  function bruteForce(grow, isOpen) {
    const found = new Set()
    const visit = (object) => {
      const box = boxAround(object.x, object.y, 0, object.size / 2)
      if (destroyed.has(object.key) || !eyes.some(({ x, y, radius }) => gapTo(box, [x, y, 0]) <= radius * grow)) return
      found.add(object.key)
      if (!definitions[object.kind].contents || !isOpen(object.key)) return
      for (const inner of contentsOf(object)) if (!strays.has(inner.key)) visit(inner)
    }
    for (const object of new Map([...added, ...strays]).values()) visit(object)
    for (let column = -5; column < 5; column++) {
      for (let row = -5; row < 5; row++)
        visit({
          key: `cell:${column},${row}`,
          kind: 'cell',
          x: (column + 0.5) * CELL,
          y: (row + 0.5) * CELL,
          size: CELL,
        })
    }
    return found
  }

  async function compare() {
    chaos = false
    await calm()
    const allowed = bruteForce(1.1 + 1e-9, (key) => alive.has(key))
    for (const key of alive.keys()) check(allowed.has(key), `${key} is spawned out of reach`)
    for (const key of bruteForce(1, (region) => alive.has(region))) {
      check(alive.has(key) || /failed|removed/.test(near.explainObject(kit.world, key).state), `${key} is missing`)
    }
    // Leaving and coming back clears the margins and the failures, so that the answer is exact.
    for (const eye of eyes) {
      removeEntity(kit.world, eye.eid)
      check(eye.members.size === 0, 'a detector went without its leaves')
      eye.detector = 0
    }
    await calm()
    check(assets.size + alive.size + getAllEntities(kit.world).length === 0, 'something leaked')
    check(near.streamStats(kit.world).objects === new Map([...added, ...strays]).size, 'objects leaked')
    watch()
    await calm()
    const wanted = bruteForce(1, () => true)
    check(
      wanted.size === alive.size && [...wanted].every((key) => alive.has(key)),
      'the spawned set differs from brute force',
    )
    check(
      eyes.every((eye) => near.progressOf(kit.world, eye.detector).done),
      'progress is not done',
    )
    counts.exact++
    chaos = true
  }

  function reload() {
    chaos = false
    const save = JSON.stringify(near.saveState(kit.world))
    near.detachNearlands(kit.world)
    check(alive.size === 0, 'detaching left something spawned')
    start(save)
    counts.reloads++
    chaos = true
  }

  function wander() {
    const wolf = anyAlive(({ object }) => object.kind === 'wolf')
    if (!wolf) return
    const place = { x: wolf.object.x * 0.9 + random.between(-60, 60), y: wolf.object.y * 0.9 + random.between(-60, 60) }
    strays.set(wolf.object.key, { ...wolf.object, ...place })
    kit.moveTo(wolf.eid, place)
  }

  async function step() {
    const roll = random()
    const eye = random.pick(eyes)
    if (roll < 0.3)
      Object.assign(eye, { x: eye.x * 0.98 + random.between(-20, 20), y: eye.y * 0.98 + random.between(-20, 20) })
    else if (roll < 0.32) Object.assign(eye, spot())
    else if (roll < 0.4) random.pick(edits)()
    else if (roll < 0.45) edits[0]()
    else if (roll < 0.55) wander()
    else if (roll < 0.65) Object.assign(anyAlive() ?? {}, { value: random.pick([undefined, 0, random.int(99)]) })
    else if (roll < 0.653) reload()
    else if (roll < 0.658) await compare()
    else if (roll < 0.67) {
      eye.radius = random.between(60, 140)
      near.componentsOf(kit.world).Detector.radius[eye.detector] = eye.radius
    }
    kit.moveTo(eye.eid, eye)
    for (const load of loader.pending.filter(() => random() < 0.4)) {
      if (random() < 0.2) load.reject(PLANNED)
      else load.resolve(makeAsset())
    }
    await update(random.pick([0, 16, 16, 120]))
  }

  for (let i = 0; i < 60; i++) newObject(false)
  start()
  return { step, compare, problems, counts }
}
