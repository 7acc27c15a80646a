export { emptyJournal, type JournalIdentity } from './format.js'
export { createJournal, type Journal, openJournal } from './journal.js'
