import { checkSame, duration, garbageOf, interleave, median, type Row, ratioRow, time } from './measure.js'
import {
  floorStreamer,
  nearlandsStreamer,
  RADIUS,
  type Streamer,
  scatterObjects,
  setStreamer,
  stampStreamer,
} from './streamers.js'

const UNLIMITED = { refreshMs: 0, budget: { loads: Infinity, spawns: Infinity, ms: Infinity }, cache: { max: 0 } }
const FRAMES = 50
/** The player walks a circle that fits in the smaller world too. */
const TRACK = 1000

const walk = (streamer: Streamer) => (round: number) => {
  for (let frame = round * FRAMES; frame < (round + 1) * FRAMES; frame++) {
    const angle = (frame * RADIUS * 0.01) / TRACK
    streamer.frame(TRACK * Math.cos(angle), TRACK * Math.sin(angle))
  }
}

/** The slowest of the frames that it takes to fill the world again. */
function worstFrame(streamer: Streamer, round: number, frames: number): number {
  const frame = (): void => streamer.frame(3500 * Math.cos(round), 3500 * Math.sin(round))
  return Math.max(...Array.from({ length: frames }, () => time(frame)))
}

export function run(): Row[] {
  const objects = scatterObjects(1_000_000)
  const [large, plain, stamped] = [nearlandsStreamer(objects, UNLIMITED), setStreamer(objects), stampStreamer(objects)]
  const small = nearlandsStreamer(scatterObjects(100_000), UNLIMITED)
  const times = interleave([large, plain, stamped, small, floorStreamer(objects)].map(walk), 80).map(
    (ms) => ms / FRAMES,
  )
  for (const baseline of [plain, stamped]) checkSame('walking', large.spawned(), baseline.spawned())

  const budgeted = nearlandsStreamer(objects, {})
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
    ratioRow('Walk, 5,000 of 1,000,000 in reach', 'flatbush, Set, Map', times[0], times[1], 5),
    ratioRow('Walk, 5,000 of 1,000,000 in reach', 'flatbush, stamps', times[0], times[2], 1.5),
    {
      work: 'That walk against its floor',
      peer: 'the bitECS calls alone',
      ours: duration(times[0]),
      theirs: duration(times[4]),
      value: times[0] / times[4],
      unit: '× the time',
    },
    {
      work: 'Cost of that walk against 100,000',
      ours: duration(times[0]),
      theirs: duration(times[3]),
      value: times[0] / times[3],
      unit: '×',
      atMost: 1.4,
    },
    ratioRow('Worst frame after a teleport', 'flatbush, Set, Map', ourWorst, plainWorst, 6),
    ratioRow('Worst frame after a teleport', 'flatbush, stamps', ourWorst, stampedWorst),
    { work: 'Frame in which nothing changed', ours: duration(idleMs), value: idleMs * 1000, unit: ' µs', atMost: 1 },
    { work: 'Garbage in that frame', ours: `${garbage} B`, value: garbage, unit: ' B', atMost: 0 },
  ]
}
