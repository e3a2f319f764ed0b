import { serveJobs } from 'nearlands/worker'
import { jobsFor } from './jobs.js'
import { createLand, type Land, type LandSource } from './land.js'

let source: LandSource
let land: Land | undefined

// The first message says which land this is. The rest are jobs.
addEventListener('message', ({ data }) => (source = data), { once: true })

// Made inside a job, so that a map which cannot be used rejects that job with the reason.
serveJobs(jobsFor(() => (land ??= createLand(source))))
