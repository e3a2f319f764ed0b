declare module '@mapbox/martini' {
  export interface Tile {
    getMesh(maxError: number): { vertices: Uint16Array; triangles: Uint32Array }
  }
  export default class Martini {
    constructor(gridSize: number)
    createTile(heights: Float32Array): Tile
  }
}

declare module 'pathfinding'
