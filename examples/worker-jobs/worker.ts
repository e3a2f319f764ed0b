// A worker script of the game's own. It generates a whole cell, so that the main thread has only to add it.
import { type GridCell, Terrain } from 'nearlands'
import { serveJobs } from 'nearlands/worker'

const jobs = {
  ground({ column, row, size }: GridCell & { size: number }): Terrain {
    const origin = { x: column * size, y: row * size }
    const spacing = size / 64
    const heights = new Float32Array(65 * 65)
    for (let j = 0; j < 65; j++) {
      for (let i = 0; i < 65; i++) {
        const x = origin.x + i * spacing
        const y = origin.y + j * spacing
        heights[j * 65 + i] = 20 * Math.cos(x / 50) * Math.cos(y / 70)
      }
    }
    return new Terrain({ heights, spacing, origin })
  },
}

export type Jobs = typeof jobs
serveJobs(jobs)
