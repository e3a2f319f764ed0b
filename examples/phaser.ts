// Streams the village's map in Phaser 4. The arrow keys scroll, and a click tills the soil.
// Tile objects and chunks each come with a matrix.
import { addEntity, createWorld } from 'bitecs'
import {
  addDetector,
  addTileMap,
  attachNearlands,
  defineKind,
  forEachTile,
  observeChanges,
  setTile,
  streamStats,
  updateNearlands,
} from 'nearlands'
import {
  readTiled,
  type TiledChunkData,
  type TiledObjectData,
  type TileFrame,
  type TileMatrix,
} from 'nearlands/formats'
import Phaser from 'phaser'

const map = await readTiled('village/map/village.tmj')
const Position = { x: [] as number[], y: [] as number[] }
const world = attachNearlands(createWorld(), { position: Position, cache: { max: 0 } })
const camera = addEntity(world)
const village = addTileMap(world, map)
/** By entity: how to draw a spawned chunk again, if its tiles have changed. */
const redraws = new Map<number, () => void>()
observeChanges(world, () => {
  for (const redraw of redraws.values()) redraw()
})
const images: Phaser.GameObjects.Image[][] = []

function create(this: Phaser.Scene): void {
  const load = async (url = ''): Promise<string> => {
    const image = Object.assign(new Image(), { src: url })
    await image.decode()
    this.textures.addImage(url, image)
    return url
  }
  const release = (url: string): unknown => this.textures.remove(url)
  const despawn = (eid: number): void => {
    for (const image of images[eid].splice(0)) image.destroy()
    redraws.delete(eid)
  }
  const show = (
    { image, x, y, width, height }: TileFrame,
    [a, b, c, d, left, top]: TileMatrix,
  ): Phaser.GameObjects.Image => {
    this.textures.get(image).add(`${x},${y}`, 0, x, y, width, height)
    const turn = Math.atan2(-c, d)
    const shown = this.add.image(left, top, image, `${x},${y}`).setOrigin(0).setRotation(turn)
    return shown.setScale(a * Math.cos(turn) + b * Math.sin(turn), Math.hypot(c, d))
  }

  const drawChunk = (eid: number, chunk: TiledChunkData): void => {
    const { revision, layerIndex } = chunk
    images[eid] = []
    forEachTile(chunk, ({ picture, matrix }) =>
      images[eid].push(show(picture.frames[0], matrix).setDepth(layerIndex - 100)),
    )
    redraws.set(eid, () => {
      if (chunk.revision === revision) return
      despawn(eid)
      drawChunk(eid, chunk)
    })
  }

  // This map's tile layers all use its first tileset.
  const sheetOf = ({ data }: { data: TiledChunkData }): string | undefined => data.tilesets[0].image
  defineKind<string, TiledChunkData>(world, 'tiled-chunk', {
    assetKey: sheetOf,
    load: (chunk) => load(sheetOf(chunk)),
    spawn: (eid, { data }) => drawChunk(eid, data),
    despawn,
    release,
  })
  defineKind<string, TiledObjectData>(world, 'prop', {
    assetKey: ({ data }) => data.tile?.image,
    load: ({ data }) => load(data.tile?.image),
    spawn(eid, { x, y, data: { picture, properties } }) {
      const shown = picture ? [show(picture.frames[0], picture.matrix)] : []
      images[eid] = shown.map((image) =>
        image.setPosition(image.x + x, image.y + y).setDepth(properties.flat ? 0 : y + (picture?.foot ?? 0)),
      )
    },
    despawn,
    release,
  })
  this.input.on('pointerdown', ({ worldX, worldY }: Phaser.Input.Pointer) =>
    setTile(world, village, 'soil', Math.floor(worldX / map.tileWidth), Math.floor(worldY / map.tileHeight), 'soil'),
  )

  const view = this.cameras.main.setBounds(0, 0, map.width, map.height).centerOn(1900, 1300)
  const keys = this.input.keyboard?.createCursorKeys()
  const controls = new Phaser.Cameras.Controls.FixedKeyControl({ camera: view, ...keys, speed: 0.6 })
  Position.x[camera] = 1900
  Position.y[camera] = 1300
  addDetector(world, { follow: camera, size: [view.width + 200, view.height + 200] })
  this.events.on('update', (_now: number, ms: number) => {
    controls.update(ms)
    Position.x[camera] = view.scrollX + view.width / 2
    Position.y[camera] = view.scrollY + view.height / 2
    document.title = `${streamStats(updateNearlands(world)).spawned} spawned at x = ${Math.round(Position.x[camera])}`
  })
}

new Phaser.Game({ width: innerWidth, height: innerHeight, pixelArt: true, audio: { noAudio: true }, scene: { create } })
