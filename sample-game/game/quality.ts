// Trades looks for speed, by the time that frames take.
import { clamp, mix } from '../maths.js'
import type { Settings } from './state.js'

/** The pixel error of the lowest quality. */
export const COARSEST = 24
const SLOW_MS = 36
const FAST_MS = 19
/** Milliseconds of frames to judge by. */
const WINDOW = 900

export interface Quality {
  /** From 0 to 1. */
  level: number
  adaptive: boolean
  /** Rising stops short of a level that was too slow, so that the picture does not pump. It lifts again slowly. */
  ceiling: number
  frames: number
  elapsed: number
}

export const createQuality = (level: number, adaptive: boolean): Quality => ({
  level,
  adaptive,
  ceiling: 1,
  frames: 0,
  elapsed: 0,
})

/** Takes one frame's time, and returns whether the level has changed. */
export function adaptQuality(quality: Quality, frameMs: number): boolean {
  // One long stall, such as a hidden tab, must not count for a whole window.
  quality.elapsed += Math.min(frameMs, WINDOW / 4)
  quality.frames++
  if (quality.elapsed < WINDOW) return false
  const { level, adaptive } = quality
  const mean = quality.elapsed / quality.frames
  quality.elapsed = quality.frames = 0
  if (!adaptive) return false
  quality.ceiling = mean > SLOW_MS ? level - 0.1 : Math.min(quality.ceiling + 0.004, 1)
  if (mean > SLOW_MS) quality.level = clamp(level - Math.min(mean / SLOW_MS, 3) * 0.1, 0, 1)
  else if (mean < FAST_MS && level + 0.1 <= quality.ceiling + 1e-9) quality.level = Math.min(level + 0.1, 1)
  return quality.level !== level
}

export function applyQuality({ level }: Quality, settings: Settings): void {
  settings.tier = +(level > 0.25) + +(level > 0.75)
  settings.pixelError = +(2 * (COARSEST / 2) ** (1 - level)).toFixed(1)
}

/** The canvas's pixels for each CSS pixel. */
export function resolutionAt({ level }: Quality, cssPixels: number, deviceRatio: number): number {
  const best = Math.min(deviceRatio, 2)
  return mix(Math.min(Math.sqrt(230_400 / cssPixels), best), best, level)
}
