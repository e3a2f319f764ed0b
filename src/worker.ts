export { type AnyWorker, type Builder, type BuilderOptions, createBuilder, type JobOptions } from './worker/builder.js'
export { type Jobs, serveJobs } from './worker/serve.js'
