// Players among entities that all move, with enter and leave events.
import { addEntity } from 'bitecs'
import { addDetector, addSpatialBounds, attachNearlands, updateNearlands } from 'nearlands'
import { seeded } from '../test/support/random.js'
import { type Row, race } from './measure.js'
import { createGame } from './streamers.js'

const SIGHT = 80
const IN_SIGHT = 50
/** As in the walk, everyone goes a hundredth of the sight in a tick. */
const STEP = SIGHT / 100

/** The first `players` of the entities are the players. Both sides read the same positions. */
export function moversRow(players: number, count: number): Row {
  const random = seeded(5)
  const side = Math.sqrt((count / IN_SIGHT) * Math.PI) * SIGHT
  const { world, Position } = createGame(count + players + 1)
  const { x, y } = Position
  const [ourSums, theirSums] = [new Float64Array(players + 1), new Float64Array(players + 1)]
  const headings = Float64Array.from({ length: count + 1 }, () => random() * 2 * Math.PI)
  attachNearlands(world, { position: Position, refreshMs: 0 })
  for (let i = 0; i < count; i++) {
    const eid = addEntity(world)
    x[eid] = random() * side
    y[eid] = random() * side
    addSpatialBounds(world, eid)
  }
  for (let follow = 1; follow <= players; follow++) {
    const onEnter = (eid: number): void => {
      ourSums[follow] += eid
    }
    const onLeave = (eid: number): void => {
      ourSums[follow] -= eid
    }
    addDetector(world, { follow, radius: SIGHT, margin: 0, onEnter, onLeave })
  }

  let calls = 0
  /** Once for both sides. They turn back at the edges. */
  const prepare = (): void => {
    for (let eid = calls++ % 2 ? Infinity : 1; eid <= count; eid++) {
      const [u, v] = [x[eid] + Math.cos(headings[eid]) * STEP, y[eid] + Math.sin(headings[eid]) * STEP]
      if (Math.min(u, v) < 0 || Math.max(u, v) >= side) headings[eid] += 2
      else [x[eid], y[eid]] = [u, v]
    }
  }

  // The peer: a counting sort into cells as wide as the sight, whose rows are then runs of one array.
  const columns = Math.ceil(side / SIGHT)
  const starts = new Int32Array(columns * columns + 1)
  const [cells, sorted, stamps] = [0, 1, 2].map(() => new Int32Array(count + 1))
  const seen = Array.from({ length: players + 1 }, (): number[] => [])
  let stamp = 0
  const theirs = (): void => {
    starts.fill(0)
    for (let eid = 1; eid <= count; eid++) {
      cells[eid] = Math.floor(y[eid] / SIGHT) * columns + Math.floor(x[eid] / SIGHT)
      starts[cells[eid]]++
    }
    for (let cell = 1; cell < starts.length; cell++) starts[cell] += starts[cell - 1]
    for (let eid = 1; eid <= count; eid++) sorted[--starts[cells[eid]]] = eid
    for (let player = 1; player <= players; player++) {
      const [before, now] = [seen[player], [] as number[]]
      const [column, row] = [cells[player] % columns, Math.floor(cells[player] / columns)]
      stamp += 2
      for (const eid of before) stamps[eid] = stamp
      for (let r = Math.max(row - 1, 0); r <= Math.min(row + 1, columns - 1); r++) {
        const end = starts[r * columns + Math.min(column + 2, columns)]
        for (let i = starts[r * columns + Math.max(column - 1, 0)]; i < end; i++) {
          const eid = sorted[i]
          const dx = x[eid] - x[player]
          const dy = y[eid] - y[player]
          if (dx * dx + dy * dy > SIGHT * SIGHT) continue
          if (stamps[eid] !== stamp) theirSums[player] += eid
          stamps[eid] = stamp + 1
          now.push(eid)
        }
      }
      for (const eid of before) if (stamps[eid] === stamp) theirSums[player] -= eid
      seen[player] = now
    }
  }
  return race({
    work: `${players.toLocaleString('en')} players among ${count.toLocaleString('en')} entities that all move, with events; no margin or refreshMs`,
    peer: 'a uniform grid filled each tick, stamps',
    atLeast: count === 10_000 ? 1.2 : 0.6,
    rounds: 200,
    prepare,
    ours: () => updateNearlands(world),
    theirs,
    check() {
      if (ourSums.some((sum, player) => sum !== theirSums[player] || (player > 0 && sum === 0)))
        throw new Error('The events among movers differ.')
    },
  })
}
