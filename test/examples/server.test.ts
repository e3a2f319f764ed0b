import { expect, test, vi } from 'vitest'

test('in every tick, each of the 1,000 players knows all in its sight, and nothing beyond the margin', async () => {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {})
  const { ores, Position, players, SIGHT, MARGIN, tick } = await import('../../examples/server.ts')
  expect(log.mock.calls[0][0]).toMatch(/player-0 sees ore-.*player-0/)
  log.mockRestore()
  expect(players).toHaveLength(1000)
  const around = ores.filter(({ x, y }) => x > 1500 && x < 6000 && y > 1500 && y < 4700)
  for (let i = 0; i < 5; i++) {
    tick()
    const all = [...around, ...players.map(({ name, eid }) => ({ key: name, x: Position.x[eid], y: Position.y[eid] }))]
    const wrong = players.filter(({ eid, known }) => {
      const within = (reach) =>
        all.filter(({ x, y }) => (x - Position.x[eid]) ** 2 + (y - Position.y[eid]) ** 2 <= reach ** 2)
      const allowed = within(SIGHT + MARGIN).filter(({ key }) => known.has(key))
      return allowed.length !== known.size || within(SIGHT).some(({ key }) => !known.has(key))
    })
    expect(wrong).toEqual([])
  }
})
