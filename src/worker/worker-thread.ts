// The script of the worker that `createBuilder` starts when the game gives it none.
import { serveJobs } from './serve.js'

serveJobs()
