// A world's changes in a database, a few records at a time. docs/saving.md has the format.
export type { Database } from './store/database.js'
export { attachStore, flushStore, type StoreOptions } from './store/store.js'
