// The Moving AI benchmarks among the samples: a grid of walls, and pairs of cells with their published lengths.
import { readFileSync } from 'node:fs'

export function readScenarios(path: string) {
  const linesOf = (file: string): string[] => readFileSync(file, 'utf8').trim().split(/\r?\n/)
  const rows = linesOf(path).slice(4)
  const grid = rows.map((row) => Array.from(row, (cell) => Number(cell !== '.')))
  const lines = linesOf(`${path}.scen`).slice(1)
  const scenarios = lines.map((line) => {
    const [fromX, fromY, toX, toY, length] = line.split('\t').slice(4).map(Number)
    return { from: { x: fromX, y: fromY }, to: { x: toX, y: toY }, length }
  })
  return { grid, scenarios }
}
