// The sample game's whole frame, without its drawing: the hero runs towards the mountains while the camera zooms.
import { componentsOf } from 'nearlands'
import { Position } from '../sample-game/game/components.js'
import { createSettings } from '../sample-game/game/game.js'
import { countsOf } from '../sample-game/inspector/tools.js'
import { stepGame } from '../sample-game/systems/index.js'
import { createHeadlessGame, settleGame } from '../test/support/headless-game.js'
import { duration, median, type Row } from './measure.js'

const FRAMES = 3000
const WARM_UP = 600
const SHOWN = 6

export async function run(): Promise<Row[]> {
  const game = createHeadlessGame({ seed: 4 }, createSettings().radius, undefined, 2)
  await settleGame(game)
  game.intent.north = 1
  let plants = Infinity
  const frames: Record<string, number>[] = []
  for (let frame = 0; frame < WARM_UP + FRAMES; frame++) {
    const timings: Record<string, number> = {}
    game.camera.zoom = 140 * 14 ** Math.sin(frame / 95)
    stepGame(game, 1 / 60, timings)
    // A cliff would end the run, so the hero is lifted over it.
    if (game.stoppedAt === game.time) Position.y[game.hero] += componentsOf(game).Agent.speed[game.hero] / 60
    if (frame >= WARM_UP) frames.push(timings)
    if (frame % 200 === 0) plants = Math.min(plants, countsOf(game).plants)
    // The worker's jobs run here, untimed.
    await new Promise((resolve) => setImmediate(resolve))
  }
  if (Position.y[game.hero] < game.survey.start.y + 1000) throw new Error('The hero did not get far.')

  const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0)
  const totals = frames.map((timings) => sum(Object.values(timings))).sort((a, b) => a - b)
  const ofFrame = (work: string, ms: number): Row => ({ work, ours: duration(ms), value: ms * 6, unit: '% of 60 Hz' })
  const systems = Object.keys(frames[0])
    .map((name) => ({ name, ms: sum(frames.map((timings) => timings[name])) / FRAMES }))
    .sort((a, b) => b.ms - a.ms)
  return [
    {
      work: "The sample's plants in reach, at the least",
      ours: `${plants}`,
      value: plants / 1e6,
      unit: ' million',
      atLeast: 2,
    },
    ofFrame("The sample's frame, mean", sum(totals) / FRAMES),
    ofFrame("The sample's frame, median", median(totals)),
    ofFrame("The sample's frame, 99th percentile", totals[Math.floor(FRAMES * 0.99)]),
    {
      work: 'The same over the median',
      ours: '',
      value: totals[Math.floor(FRAMES * 0.99)] / median(totals),
      unit: '×',
      atMost: 2,
    },
    ...systems.slice(0, SHOWN).map(({ name, ms }) => ofFrame(`Its ${name}, mean`, ms)),
  ]
}
