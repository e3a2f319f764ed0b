export { type Builder, createBuilder } from './worker/builder.js'
export { serveJobs } from './worker/serve.js'
