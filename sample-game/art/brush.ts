// Flat shapes on a canvas, in metres, with y up.
import type { Random } from '../maths.js'
import { mixColours, palette } from '../palette.js'

export interface Brush {
  oval(colour: string | CanvasGradient, x: number, y: number, radiusX: number, radiusY?: number, turn?: number): void
  /** Points are x, y, x, y… */
  shape(colour: string | CanvasGradient, ...points: number[]): void
  /** A closed shape with its corners rounded off. */
  blob(colour: string, ...points: number[]): void
  /** Two points for a straight line, or three for a bent one. */
  line(colour: string, width: number, ...points: number[]): void
  box(colour: string, x: number, y: number, width: number, height: number, radius?: number): void
  /** A pointed blade from a foot to a tip, bent to the side. */
  blade(colour: string, x: number, y: number, tipX: number, tipY: number, width: number): void
  readonly random: Random
  readonly context: CanvasRenderingContext2D
}

export type Painter = (brush: Brush, frame: number) => void

export const lit = (colour: string, share = 0.25): string => mixColours(colour, palette.cream, share)
export const shaded = (colour: string, share = 0.25): string => mixColours(colour, palette.ink, share)

export function createBrush(context: CanvasRenderingContext2D, random: Random): Brush {
  const fill = (colour: string | CanvasGradient, trace: () => void): void => {
    context.fillStyle = colour
    context.beginPath()
    trace()
    context.fill()
  }
  return {
    context,
    random,
    oval: (colour, x, y, radiusX, radiusY = radiusX, turn = 0) =>
      fill(colour, () => context.ellipse(x, y, radiusX, radiusY, turn, 0, 2 * Math.PI)),
    shape: (colour, ...points) =>
      fill(colour, () => {
        for (let i = 0; i < points.length; i += 2) context.lineTo(points[i], points[i + 1])
      }),
    blob: (colour, ...points) =>
      fill(colour, () => {
        const at = (i: number): number => points[i % points.length]
        for (let i = 0; i <= points.length; i += 2) {
          const [x, y] = [(at(i) + at(i + 2)) / 2, (at(i + 1) + at(i + 3)) / 2]
          if (i === 0) context.moveTo(x, y)
          else context.quadraticCurveTo(at(i), at(i + 1), x, y)
        }
      }),
    line(colour, width, x, y, bendX, bendY, endX = bendX, endY = bendY) {
      Object.assign(context, { strokeStyle: colour, lineWidth: width, lineCap: 'round' })
      context.beginPath()
      context.moveTo(x, y)
      context.quadraticCurveTo(bendX, bendY, endX, endY)
      context.stroke()
    },
    box: (colour, x, y, width, height, radius = 0) =>
      fill(colour, () => context.roundRect(x, y, width, height, radius)),
    blade: (colour, x, y, tipX, tipY, width) =>
      fill(colour, () => {
        const [bendX, bendY] = [x + (tipX - x) * 0.25, y + (tipY - y) * 0.7]
        context.moveTo(x - width / 2, y)
        context.quadraticCurveTo(bendX - width / 2, bendY + width / 2, tipX, tipY)
        context.quadraticCurveTo(bendX + width / 2, bendY - width / 2, x + width / 2, y)
      }),
  }
}
