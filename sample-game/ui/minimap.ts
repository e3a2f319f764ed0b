import { Position } from '../game/components.js'
import type { Game } from '../game/state.js'
import { CHART_PIXELS, CHART_SIZE } from '../land/chart.js'
import { palette } from '../palette.js'
import { element } from './dom.js'

/** The metres from the hero to the minimap's rim. */
const REACH = 1900
/** A new chart is asked for on a grid of this many metres, early enough that the old one still covers the view. */
const CHART_STEP = 1200
const REDRAW_SECONDS = 0.2

export function createMinimap(game: Game): () => void {
  const canvas = element<HTMLCanvasElement>('minimap')
  const context = canvas.getContext('2d', { willReadFrequently: true }) as CanvasRenderingContext2D
  const chart = Object.assign(document.createElement('canvas'), { width: CHART_PIXELS, height: CHART_PIXELS })
  const half = canvas.width / 2
  let asked = { x: NaN, y: NaN }
  let charted = asked
  let drawnAt = -Infinity

  const askForChart = (x: number, y: number): void => {
    if (Math.abs(x - asked.x) < CHART_STEP * 0.7 && Math.abs(y - asked.y) < CHART_STEP * 0.7) return
    const centre = { x: Math.round(x / CHART_STEP) * CHART_STEP, y: Math.round(y / CHART_STEP) * CHART_STEP }
    asked = centre
    const show = (pixels: Uint8ClampedArray<ArrayBuffer>): void => {
      chart.getContext('2d', { willReadFrequently: true })?.putImageData(new ImageData(pixels, CHART_PIXELS), 0, 0)
      charted = centre
    }
    const askAgain = (): void => {
      asked = charted
    }
    game.builder.run('chart', centre).then(show, askAgain)
  }

  const dot = (x: number, y: number, radius: number, fill: string, rim: string): void => {
    Object.assign(context, { fillStyle: fill, strokeStyle: rim, lineWidth: 4 })
    context.beginPath()
    context.arc(half + x, half - y, radius, 0, 2 * Math.PI)
    context.fill()
    context.stroke()
  }

  return () => {
    if (game.time < drawnAt + REDRAW_SECONDS) return
    drawnAt = game.time
    const [x, y] = [Position.x[game.hero], Position.y[game.hero]]
    const scale = half / REACH
    const side = CHART_SIZE * scale
    askForChart(x, y)
    context.fillStyle = palette.haze
    context.fillRect(0, 0, half * 2, half * 2)
    context.drawImage(
      chart,
      half + (charted.x - x) * scale - side / 2,
      half - (charted.y - y) * scale - side / 2,
      side,
      side,
    )
    Object.assign(context, { strokeStyle: palette.cream, lineWidth: 2.5 })
    context.beginPath()
    for (const path of game.survey.paths) {
      context.moveTo(half + (path[0].x - x) * scale, half - (path[0].y - y) * scale)
      for (const point of path) context.lineTo(half + (point.x - x) * scale, half - (point.y - y) * scale)
    }
    context.stroke()
    for (const [house] of game.survey.hamlets)
      dot((house.x - x) * scale, (house.y - y) * scale, 5, palette.cream, palette.bark)
    game.survey.beacons.forEach((beacon, index) => {
      // One that is out of sight waits on the rim.
      const squeezed = Math.min(scale, (half - 15) / Math.hypot(beacon.x - x, beacon.y - y))
      const lit = game.progress.lit[index]
      dot(
        (beacon.x - x) * squeezed,
        (beacon.y - y) * squeezed,
        10,
        lit ? palette.amber : palette.ink,
        lit ? palette.cream : palette.gold,
      )
    })
    dot(0, 0, 8, palette.red, palette.cream)
  }
}
