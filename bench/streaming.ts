import Flatbush from 'flatbush'
import { addObjects, attachNearlands, type ObjectInput, streamStats } from 'nearlands'
import { checkSame, duration, garbageOf, interleave, median, type Row, race, ratioRow, time } from './measure.js'
import {
  createGame,
  floorStreamer,
  nearlandsStreamer,
  RADIUS,
  type Streamer,
  scatterObjects,
  setStreamer,
  stampStreamer,
} from './streamers.js'

const UNLIMITED = { refreshMs: 0, budget: { loads: Infinity, spawns: Infinity, ms: Infinity }, cache: { max: 0 } }
const WALK = 'Walk, 5,000 of 1,000,000 in reach; no budget, cache or margin'
const MARKS = 'flatbush, marks'
const FRAMES = 50
/** The player walks a circle that fits in the smaller world too. */
const TRACK = 1000

const walk = (streamer: Streamer, share: number) => (round: number) => {
  for (let frame = round * FRAMES; frame < (round + 1) * FRAMES; frame++) {
    const angle = (frame * RADIUS * share) / TRACK
    streamer.frame(TRACK * Math.cos(angle), TRACK * Math.sin(angle))
  }
}

/** The slowest of the frames that it takes to fill the world again. */
function worstFrame(streamer: Streamer, round: number, frames: number): number {
  const frame = (): void => streamer.frame(3500 * Math.cos(round), 3500 * Math.sin(round))
  return Math.max(...Array.from({ length: frames }, () => time(frame)))
}

function addingRow(objects: ObjectInput[], rounds: number): Row {
  let [{ world }, bush] = [createGame(16), new Flatbush(1)]
  return race({
    work: `addObjects of ${objects.length.toLocaleString('en')} keyed objects`,
    peer: "flatbush's build",
    atLeast: 0.3,
    rounds,
    ours() {
      const game = createGame(16)
      world = attachNearlands(game.world, { position: game.Position })
      addObjects(world, objects)
    },
    theirs() {
      bush = new Flatbush(objects.length)
      for (const { x, y } of objects) bush.add(x - 1, y - 1, x + 1, y + 1)
      bush.finish()
    },
    check: () => checkSame('adding', [streamStats(world).objects], [bush.numItems]),
  })
}

/** Sixty frames a second, with the refreshes, the budget, the cache and the margin that a game gets without asking. */
function streamerOnDefaults(objects: ObjectInput[]): Streamer {
  let now = 0
  const { frame, spawned } = nearlandsStreamer(objects, { now: () => now }, { components: true, detector: {} })
  return {
    spawned,
    frame(x, y) {
      now += 1000 / 60
      frame(x, y)
    },
  }
}

export function run(): Row[] {
  const objects = scatterObjects(1_000_000)
  const [large, plain, stamped] = [nearlandsStreamer(objects, UNLIMITED), setStreamer(objects), stampStreamer(objects)]
  const small = nearlandsStreamer(scatterObjects(100_000), UNLIMITED)
  const taking = nearlandsStreamer(objects, UNLIMITED, { components: true })
  const watched = nearlandsStreamer(objects, UNLIMITED, { watched: true })
  const usual = streamerOnDefaults(objects)
  const timesAt = (share: number, streamers: Streamer[], rounds: number): number[] =>
    interleave(
      [...streamers, floorStreamer(objects, share)].map((streamer) => walk(streamer, share)),
      rounds,
    ).map((ms) => ms / FRAMES)
  const times = timesAt(0.01, [large, plain, stamped, small, watched, taking, usual], 80)
  for (const other of [plain, stamped, watched, taking]) checkSame('walking', large.spawned(), other.spawned())
  if (usual.spawned().length < large.spawned().length * 0.95) throw new Error('The walk on defaults fell behind.')
  const fast = timesAt(0.1, [large, stamped, taking], 40)
  checkSame('walking fast', large.spawned(), stamped.spawned())

  const budgeted = nearlandsStreamer(objects, {}, { components: true })
  const worst: number[][] = [[], [], []]
  for (let round = 0; round < 24; round++) {
    worst[0].push(worstFrame(budgeted, round, 200))
    worst[1].push(worstFrame(plain, round, 2))
    worst[2].push(worstFrame(stamped, round, 2))
    checkSame('teleport', budgeted.spawned(), plain.spawned())
  }
  const [ourWorst, plainWorst, stampedWorst] = worst.map((all) => median(all.slice(6)))

  const idle = (): void => budgeted.frame(0, 0)
  const idleFrames = (): void => {
    for (let i = 0; i < 20_000; i++) idle()
  }
  const idleMs = interleave([idleFrames], 20)[0] / 20_000
  const garbage = garbageOf(idle, 20_000)
  return [
    ratioRow(WALK, 'flatbush, Set, Map', times[0], times[1], 5),
    ratioRow(WALK, MARKS, times[0], times[2], 1.35),
    ratioRow('The bitECS calls of that walk, alone', MARKS, times[7], times[2]),
    ratioRow('That walk with componentsOf', MARKS, times[5], times[2]),
    ratioRow('That walk with a viewer and node entities', `${MARKS}, without them`, times[4], times[2]),
    ratioRow('The walk on default options, with componentsOf', MARKS, times[6], times[2]),
    ratioRow('At 10% of the radius a frame; no budget, cache or margin', MARKS, fast[0], fast[1], 0.55),
    ratioRow('The bitECS calls of that walk, alone', MARKS, fast[3], fast[1]),
    ratioRow('That walk with componentsOf', MARKS, fast[2], fast[1]),
    {
      work: 'Cost of that walk against 100,000',
      ours: duration(times[0]),
      theirs: duration(times[3]),
      value: times[0] / times[3],
      unit: '×',
      atMost: 1.4,
    },
    ratioRow('Worst frame after a teleport', 'flatbush, Set, Map', ourWorst, plainWorst, 6),
    ratioRow('Worst frame after a teleport', MARKS, ourWorst, stampedWorst),
    {
      work: 'Frame in which nothing changed, with 5,000 spawned',
      ours: duration(idleMs),
      value: idleMs * 1000,
      unit: ' µs',
      atMost: 1,
    },
    { work: 'Garbage in that frame', ours: `${garbage} B`, value: garbage, unit: ' B', atMost: 0 },
    addingRow(objects.slice(0, 100_000), 40),
    addingRow(objects, 8),
  ]
}
