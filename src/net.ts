// Replication: what each player is near, as bytes. It owns no socket. docs/multiplayer.md has the wire format.
export { attachClient, type ClientOptions, type NetworkedObject, receiveUpdate } from './net/client.js'
export { type AddClientOptions, addClient, attachServer, type ServerOptions, sendUpdates } from './net/server.js'
export { Networked, NetworkedEverywhere } from './net/tags.js'
