export { type DebugLines, type DebugStyle, debugLines } from './adapters/debug-lines.js'
export * from './api/index.js'
