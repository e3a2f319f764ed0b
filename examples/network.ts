// A server and Ann's page in one process: names for all, gold for its owner, and a tower that the server builds.
import { addEntity, createWorld, hasComponent } from 'bitecs'
import { str } from 'bitecs/serialization'
import * as lands from 'nearlands'
import * as net from 'nearlands/net'

// #region components
// The server and the page each make their own stores, with the same names and types.
function createComponents() {
  return {
    Position: { x: [] as number[], y: [] as number[] },
    Name: { text: str([]) },
    Purse: { gold: [] as number[] },
  }
}

const components = createComponents()
const server = lands.attachNearlands(createWorld(), { position: components.Position })
net.attachServer(server, { components, ownerOnly: ['Purse'] })
// #endregion

function addPlayer(name: string, x: number, gold: number): number {
  const { Position, Name, Purse } = components
  const player = addEntity(server, Position, Name, Purse, net.Networked)
  Position.x[player] = x
  Position.y[player] = 0
  Name.text[player] = name
  Purse.gold[player] = gold
  lands.addSpatialBounds(server, player)
  return player
}

const copies = createComponents()
const page = lands.attachNearlands(createWorld(), { position: copies.Position })

// #region spawn
net.attachClient(page, {
  components: copies,
  spawn(eid) {
    const { Name, Purse } = copies
    // Only the page's own player has a Purse here.
    if (hasComponent(page, eid, Purse)) console.log(`Ann's page: ${Name.text[eid]} has ${Purse.gold[eid]} gold`)
    else console.log(`Ann's page: ${Name.text[eid]} is here`)
  },
})
// #endregion

// #region build
// On the server.
lands.defineKind(server, 'tower', { shared: true, spawn() {} })
lands.addObjects(server, [{ key: 'tower 1', kind: 'tower', x: 40, y: 0, data: { owner: 'Bob' }, persistent: true }])

// On the page, where the tower arrives as an object. A camera or a detector spawns it.
lands.defineKind<undefined, { owner: string }>(page, 'tower', {
  spawn: (_eid, { x, data }) => console.log(`Ann's page: a tower of ${data.owner}'s stands at ${x}`),
})
// #endregion
lands.addDetector(page, { at: { x: 0, y: 0 }, radius: 100 })

const ann = addPlayer('Ann', 0, 12)
addPlayer('Bob', 30, 99)
const detectors = [lands.addDetector(server, { follow: ann, radius: 100 })]
net.addClient(server, { player: ann, detectors, send: (bytes) => net.receiveUpdate(page, bytes) })

lands.updateNearlands(server)
net.sendUpdates(server)
lands.updateNearlands(page)
