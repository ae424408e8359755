// Package ledger is the commit protocol: it turns the scheduler's admissions into writes that are safe
// whichever of them land, and beside any number of other managers. It is pure: it has no client,
// reads no clock and starts no goroutine.
//
// A Ledger is given each version of each object. Ledger.Round returns a Plan of API calls, and the
// caller reports how each ended. A grant takes two rounds. The first admits the request and commits a
// hold to the status of its pools. The round after the last of those writes publishes the grant on the
// claim or pod.
//
//	round.go    the steps of a round
//	admit.go    turning an admission into a hold
//	commit.go   writing a pool's status
//	publish.go  writing the grant to its request, or cancelling it
//	holds.go    which holds still count
//	recount.go  when a manager may trust its view of a pool, and fence.go for a pool with no stamp
//	writes.go   writing to a request, and what a failure means
//
// docs/architecture.md defines the terms, and says why this is safe.
package ledger
