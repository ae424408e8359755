// Package scheduler decides who gets seats. Every rule about seats is here, and nothing about how a
// decision is stored: it has no client, clock, goroutine or resourceVersion.
//
// A Snapshot is the cluster as the rules see it: pools, their holders, and the queue of waiting
// requests. It is kept up to date one object at a time, and has running totals, so no decision visits
// the holders. Snapshot.Schedule goes down the queue and yields one Outcome at a time. The caller
// takes an admission by calling Assume, which counts the grant as if it had been made.
//
// Read it in this order:
//
//	pass.go      the walk down the queue
//	evaluate.go  whether one request fits
//	keep.go      what a request that does not fit keeps from later ones
//	holder.go    what is counted, and marks.go for a claim's pods
//	queue.go     how the queue is stored, so that a pass skips what cannot have changed
package scheduler
