// Layers, pins, moves, after, stand-ins, bytes and saves together, under late and failing loads, against brute force.
import { hasComponent, removeEntity } from 'bitecs'
import * as N from 'nearlands'
import { createFlakyLoader, createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'
import { seeded } from '../support/random.ts'

const SEEDS = Number(process.env.NEARLANDS_MODEL_STEPS ?? 20_000) / 1000
const [RADIUS, CELL] = [60, 100]
const VILLAGES = [50, 250, 450].map((x) => ({ key: `v${x}`, kind: 'village', x, y: 50, size: 20 }))
const STAND_INS = VILLAGES.map(({ key, x }) => ({ key: `far-${key}`, kind: 'far', x, y: 50, standsFor: key }))
const contentsOf = ({ key, x }) =>
  [0, 1, 2, 3].map((i) => ({
    key: `${key}/${i}`,
    kind: i & 1 ? 'deer' : 'house',
    x: x + i * 43.1,
    y: 50,
    layer: i > 1 ? 'night' : undefined,
  }))
const STRAYS = [0, 1, 2, 3, 4, 5].map((i) => ({
  key: `s${i}`,
  kind: 'deer',
  x: i * 97.3 + 5,
  y: 50,
  layer: ['night', 'fair', undefined][i % 3],
}))
const CONTENTS = VILLAGES.flatMap(contentsOf)
const cellUnder = ({ x }) => `ground:${Math.floor(x / CELL)},0`

function createGame(random, truth, save) {
  const cache = { max: random.pick([0, 6]), bytes: random.pick([Infinity, 40]) }
  const kit = createTestWorld({
    cache,
    budget: { spawns: random.pick([1, 64]), loads: 3 },
    refreshMs: random.pick([0, 100]),
    retry: { attempts: 2, ms: 50 },
  })
  const { world } = kit
  const flaky = createFlakyLoader(kit.clock, { seed: random.int(1e6), maxMs: 200, failureRate: 0.3 })
  const game = { ...kit, calm: false, states: [], pins: new Map(), problems: [] }
  const stateOf = (key) => N.explainObject(world, key).state
  const hooks = {
    load: async (object, signal) => (game.calm || (await flaky(object, signal))) ?? 0,
    bytes: () => 1,
    spawn(eid, object, _, saved) {
      game.states[eid] = saved
      if (saved !== truth.saved.get(object.key)) game.problems.push(`${object.key} lost its state`)
      if (truth.off.has(object.layer)) game.problems.push(`${object.key} spawned while off`)
      if (object.kind === 'deer' && !['spawned', 'failed'].includes(stateOf(cellUnder(object))))
        game.problems.push(`${object.key} spawned over a void`)
    },
    save: (eid) => game.states[eid],
  }
  game.kinds = {
    ground: hooks,
    house: hooks,
    far: hooks,
    deer: { ...hooks, after: ['ground'] },
    village: { ...hooks, whole: true, contents: (_, village) => contentsOf(village) },
  }
  for (const name in game.kinds) N.defineKind(world, name, game.kinds[name])
  if (save) N.loadState(world, JSON.parse(JSON.stringify(save)))
  N.addGrid(world, { kind: 'ground', cellSize: CELL })
  N.addObjects(world, [...VILLAGES, ...STAND_INS, ...STRAYS])
  game.player = kit.addEntityAt({ x: truth.x, y: 50 })
  N.addDetector(world, { follow: game.player, radius: RADIUS, margin: 0, kinds: ['village', 'house', 'deer'] })
  N.addDetector(world, { follow: game.player, radius: 1000, kinds: ['far'] })
  return game
}

const has = ({ world }, key, tag) => !!N.entityOf(world, key) && hasComponent(world, N.entityOf(world, key), tag)

function checkSwaps(game, truth, counts) {
  for (const village of VILLAGES) {
    const own = contentsOf(village).filter(
      ({ key, layer }) => !truth.moved.has(key) && !truth.destroyed.has(key) && !truth.off.has(layer),
    )
    const complete = has(game, village.key, N.Spawned) && own.every(({ key }) => has(game, key, N.Spawned))
    const wrong = (key, hidden) =>
      has(game, key, N.Spawned) &&
      has(game, key, N.Hidden) !== hidden &&
      game.problems.push(`${key} should ${hidden ? '' : 'not '}be Hidden`)
    wrong(`far-${village.key}`, complete)
    for (const { key } of own) wrong(key, !complete)
    counts[complete ? 'places' : 'standIns']++
  }
  for (const key of truth.moved.keys())
    if (has(game, key, N.Hidden)) game.problems.push(`${key} has left, and is Hidden`)
}

async function checkAtRest(game, truth) {
  const { world, pins } = game
  game.calm = true
  for (let i = 0; i < 8; i++) await game.step()
  N.retryFailed(world)
  await game.settle()
  const now = (object) => ({ ...object, x: truth.moved.get(object.key) ?? object.x })
  const reached = ({ key, x, size = 0 }) => pins.has(key) || Math.abs(x - truth.x) - size / 2 <= RADIUS
  const alive = ({ key, layer }) => !truth.destroyed.has(key) && !truth.off.has(layer)
  const wanted = [
    ...STAND_INS,
    ...[...STRAYS, ...CONTENTS.filter(({ key }) => truth.moved.has(key))].map(now).filter(alive).filter(reached),
  ]
  for (const village of VILLAGES) {
    const own = contentsOf(village).filter((object) => alive(object) && !truth.moved.has(object.key))
    const known = own.filter(({ key }) => N.getObject(world, key))
    const held = known.some(({ key }) => pins.has(key))
    if (reached(village)) wanted.push(village, ...own)
    else if (held) wanted.push(village)
    // A village in the cache is still open.
    if (!reached(village)) wanted.push(...known.filter(reached))
  }
  const keys = new Set([
    ...wanted.map(({ key }) => key),
    ...wanted.filter(({ kind }) => kind === 'deer').map(cellUnder),
  ])
  const { spawned, cached } = N.streamStats(world)
  expect([...keys].filter((key) => N.explainObject(world, key).state !== 'spawned')).toEqual([])
  expect(spawned - cached).toBe(keys.size)
  expect(N.streamStats(world).bytes).toBe(spawned)
  game.calm = false
}

function act(game, truth, random) {
  const { world, pins } = game
  const { key } = random.pick([...STRAYS, ...CONTENTS])
  const roll = random()
  if (roll < 0.2) truth.x = random() < 0.3 ? random.between(-100, 700) : truth.x + random.between(-30, 30)
  else if (roll < 0.26) {
    const layer = random.pick(['night', 'fair'])
    if (!truth.off.delete(layer)) truth.off.add(layer)
    N.setLayer(world, layer, !truth.off.has(layer))
  } else if (roll < 0.29) {
    const x = random.between(0, 600)
    if (N.moveObject(world, key, { x, y: 50 })) truth.moved.set(key, x)
  } else if (roll < 0.35 && !truth.destroyed.has(key)) {
    truth.saved.set(key, roll)
    N.setSaved(world, key, roll)
  } else if (roll < 0.41) {
    const pinned =
      random() < 0.6 && pins.size > 0 ? random.pick([...pins.keys()]) : random.pick([key, random.pick(VILLAGES).key])
    if (pins.has(pinned)) removeEntity(world, pins.get(pinned))
    if (!pins.delete(pinned)) pins.set(pinned, N.pinObject(world, pinned))
  } else if (roll < 0.42) {
    const kind = random.pick(Object.keys(game.kinds))
    N.redefineKind(world, kind, { ...game.kinds[kind] })
  } else if (roll < 0.423) {
    N.destroyObject(world, key)
    truth.destroyed.add(key)
  }
  game.moveTo(game.player, { x: truth.x, y: 50 })
}

test(`a living world matches its model for ${SEEDS} seeds`, { timeout: SEEDS * 10_000 }, async () => {
  const counts = { places: 0, standIns: 0 }
  for (let seed = 0; seed < SEEDS; seed++) {
    const random = seeded(seed)
    const truth = { x: 0, off: new Set(), moved: new Map(), saved: new Map(), destroyed: new Set() }
    let game = createGame(random, truth)
    for (let step = 1; step <= 600; step++) {
      act(game, truth, random)
      await game.step(random.pick([16, 100]))
      checkSwaps(game, truth, counts)
      expect(
        [...game.problems, ...game.errors.filter(({ message }) => !message.includes('by chance'))],
        `seed ${seed}, step ${step}`,
      ).toEqual([])
      if (step % 50 === 0) await checkAtRest(game, truth)
      if (step % 170 === 0) game = createGame(random, truth, N.saveState(game.world))
    }
  }
  expect(Math.min(counts.places, counts.standIns)).toBeGreaterThan(SEEDS * 20)
})
