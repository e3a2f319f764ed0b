import { expect, test, vi } from 'vitest'

test('in every tick, each of the 50 players sees what brute force finds', async () => {
  const log = vi.spyOn(console, 'log').mockImplementation(() => {})
  const { ores, Position, players, SIGHT, seenBy, tick } = await import('../../examples/server.ts')
  const printed = log.mock.calls.flat()
  log.mockRestore()

  const inSightOf = (player) => {
    const near = (x, y) => (x - Position.x[player.eid]) ** 2 + (y - Position.y[player.eid]) ** 2 <= SIGHT ** 2
    const others = players.filter((other) => other !== player && near(Position.x[other.eid], Position.y[other.eid]))
    return [...others.map(({ name }) => name), ...ores.filter(({ x, y }) => near(x, y)).map(({ key }) => key)].sort()
  }
  expect(players).toHaveLength(50)
  expect(printed.slice(0, 50)).toEqual(players.map((player) => `${player.name} sees ${inSightOf(player).join(', ')}`))
  expect(printed[0]).toMatch(/sees ore-.*player-/)
  for (let i = 0; i < 30; i++) {
    tick()
    expect(players.map((player) => seenBy(player).sort())).toEqual(players.map(inSightOf))
  }
})
