// A worker script of the game's own. It generates a whole cell, so that the main thread has only to add it.
import { type GridCell, Terrain } from 'nearlands'
import { serveJobs } from 'nearlands/worker'

const jobs = {
  ground({ column, row, size }: GridCell & { size: number }): Terrain {
    const origin = { x: column * size, y: row * size }
    const spacing = size / 64
    const heights = Float32Array.from({ length: 65 * 65 }, (_, i) => {
      const [x, y] = [origin.x + (i % 65) * spacing, origin.y + Math.floor(i / 65) * spacing]
      return 20 * Math.cos(x / 50) * Math.cos(y / 70)
    })
    return new Terrain({ heights, spacing, origin })
  },
}

export type Jobs = typeof jobs
serveJobs(jobs)
