import { distanceTo, Position } from '../game/components.js'
import { ERRANDS, lackOf, nextBeacon } from '../game/errands.js'
import type { Game, Target } from '../game/state.js'
import { BEACON_COUNT } from '../land/survey.js'
import { travelToBeacon } from '../systems/travel.js'
import { announce, drawCurtain, element, setText } from './dom.js'
import { createMinimap } from './minimap.js'

const ACTIONS: Record<Target['action'], string> = {
  none: '',
  chop: 'Fell the tree',
  open: 'Open the chest',
  greet: 'Say hello',
  rest: 'Knock, and sleep here',
  talk: 'Ask for news',
  light: 'Light the beacon',
}

function showCompass({ survey, hero }: Game, index: number): void {
  element('compass').style.visibility = index < 0 ? 'hidden' : ''
  if (index < 0) return
  const { x, y } = survey.beacons[index]
  const metres = distanceTo(hero, x, y)
  element('needle').style.rotate = `${Math.atan2(x - Position.x[hero], y - Position.y[hero]).toFixed(2)}rad`
  setText('distance', metres < 995 ? `${Math.round(metres / 10) * 10} m` : `${(metres / 1000).toFixed(1)} km`)
}

/** A beacon tells of its errand from so many metres. */
const IN_SIGHT = 200

function taskOf(game: Game, next: number): string {
  if (next < 0) return 'All five burn. The land is yours to wander.'
  const { x, y } = game.survey.beacons[next]
  if (distanceTo(game.hero, x, y) < IN_SIGHT) return lackOf(game, next) ?? 'All is ready. Light the beacon.'
  return `Follow the path to the next beacon, with ${ERRANDS[next].wood} wood. Zoom out to go faster.`
}

function showVictory({ progress: { seconds, felled, opened, met } }: Game): void {
  const time = `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, '0')}`
  setText('tally', `Time: ${time}\nTrees felled: ${felled}\nChests opened: ${opened}\nAnimals met: ${met}`)
  element<HTMLDialogElement>('victory').showModal()
}

/** Sets the page up for one game, and returns the function that keeps it up to date. */
export function createHud(game: Game): () => void {
  const flames = Array.from({ length: BEACON_COUNT }, (_, index) => {
    const title = `Travel to beacon ${index + 1}`
    return Object.assign(document.createElement('button'), {
      title,
      ariaLabel: title,
      onclick: () => travelToBeacon(game, index),
    })
  })
  element('flames').replaceChildren(...flames)
  const drawMinimap = createMinimap(game)
  /** When to tell of the victory: a moment after the last beacon has caught fire. */
  let victoryAt = game.progress.lit.includes(false) ? undefined : Infinity

  return () => {
    const { progress, target, journey } = game
    const next = nextBeacon(game)
    for (const message of game.news.splice(0)) announce(message)
    for (const [index, flame] of flames.entries()) flame.disabled = !progress.lit[index]
    setText('wood', String(progress.wood))
    setText('task', taskOf(game, next))
    setText('action', ACTIONS[target.action])
    element('act').hidden = target.action === 'none'
    showCompass(game, next)
    drawMinimap()
    if (journey) drawCurtain('Unrolling the land…', journey.loaded)
    else element('curtain').hidden = true

    if (next < 0) victoryAt ??= game.time + 2
    if (victoryAt === undefined || game.time < victoryAt) return
    victoryAt = Infinity
    showVictory(game)
  }
}
