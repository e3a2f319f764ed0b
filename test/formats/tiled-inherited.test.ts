// What an object takes from its template and its tileset, and files from before Tiled 1.2.
import { createServer } from 'node:http'
import { readTiled } from 'nearlands/formats'
import { expect, onTestFinished, test } from 'vitest'

const MAP = { type: 'map', orientation: 'orthogonal', width: 1, height: 1, tilewidth: 16, tileheight: 16 }
const textOf = (file) => (typeof file === 'string' ? file : JSON.stringify(file))
const open = (objects, tilesets, files = {}) => {
  const layers = [
    { type: 'objectgroup', objects },
    { type: 'tilelayer', id: 2, width: 1, height: 1, data: [tilesets.length] },
  ]
  return readTiled('maps/a.tmj', { read: (url) => Buffer.from(textOf(files[url] ?? { ...MAP, tilesets, layers })) })
}

test('file properties are relative to the map, in lists too, and an own shape replaces the template one', async () => {
  const files = {
    'maps/lib/door.tx': `<template><tileset firstgid="1" source="../../sets/t.tsx"/><object gid="1"><properties>
      <property name="sounds" type="list"><item type="file" value="open.ogg"/><item type="int" value="3"/></property>
      <property name="none" type="file" value=""/></properties></object></template>`,
    'sets/t.tsx':
      '<tileset tilewidth="16" tileheight="16"><tile id="0"><properties><property name="icon" type="file" value="i.png"/></properties></tile></tileset>',
    'maps/fence.tx': '<template><object><polygon points="0,0 10,0 10,10"/></object></template>',
  }
  const properties = [
    {
      name: 'own',
      type: 'list',
      value: [
        { type: 'file', value: './b.ogg' },
        { type: 'list', value: [{ type: 'bool', value: true }] },
      ],
    },
  ]
  const { objects } = await open(
    [
      { id: 1, template: 'lib/door.tx', properties },
      {
        id: 2,
        template: 'fence.tx',
        polyline: [
          { x: 0, y: 0 },
          { x: 50, y: 30 },
        ],
      },
    ],
    [],
    files,
  )
  expect(objects[0].data.properties).toEqual({
    icon: '../sets/i.png',
    sounds: ['lib/open.ogg', 3],
    none: '',
    own: ['./b.ogg', [true]],
  })
  expect([objects[1].data.shape, objects[1].size]).toEqual(['polyline', [50, 30]])
})

test("an old tileset gives its columns and its tiles' properties", async () => {
  const tileset = {
    firstgid: 1,
    tilewidth: 16,
    tileheight: 16,
    image: 'a.png',
    imagewidth: 54,
    margin: 1,
    spacing: 2,
    tileproperties: { 0: { hp: 5 } },
  }
  const { objects, chunks } = await open([{ id: 1, gid: 1 }], [tileset])
  expect([objects[0].data.properties, chunks[0].data.tilesets[0].columns]).toEqual([{ hp: 5 }, 3])
})

test('only a 404 means that a tileset is missing', async () => {
  let status = 404
  const server = createServer((request, response) => {
    if (request.url === '/t.tsj' && status === 0) request.socket.destroy()
    else
      response
        .writeHead(request.url === '/t.tsj' ? status : 200)
        .end(textOf({ ...MAP, tilesets: [{ source: 't.tsj' }], layers: [] }))
  })
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
  onTestFinished(() => server.close().closeAllConnections())
  const url = `http://127.0.0.1:${server.address().port}/a.tmj`
  expect((await readTiled(url)).warnings.join()).toMatch(/missing.*404/)
  for (status of [403, 429, 503, 0])
    await expect(readTiled(url)).rejects.toMatchObject({ reason: 'network', file: expect.stringMatching(/t.tsj$/) })
})
