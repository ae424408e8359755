// Package scheduler decides who gets seats. Every rule about seats is here, and nothing about how a
// decision is stored: it has no client, clock, goroutine or resourceVersion.
//
// A Snapshot is the cluster as the rules see it: pools, their holders, and the queue of waiting
// requests. It is kept up to date one object at a time, and has running totals, so no decision visits
// the holders. Snapshot.Schedule goes down the queue and yields one Outcome at a time. The caller
// takes an admission by calling Assume, which counts it as if it had been granted.
//
// # Whether one request fits
//
// Take a claim that holds 8 seats of hpc, and now wants 32 of them and 1 of solver. Its namespace has
// a limit in hpc.
//
//	ask     what the rules are told: the owner, hpc=32 and solver=1, and that 8 of hpc are paid for
//	demand  one choice of the ask, worked out against the pools. Only a pod can have several
//	need    the demand on one pool: 1 new seat of solver, 24 of hpc
//	step    one thing to gather, in order: 24 under the limit, 1 seat of solver, 24 seats of hpc
//
// The request is admitted if each step has room beside what earlier requests keep. If not, it keeps
// the steps up to the first that it is short of.
//
// # Who pays
//
// Each grant is a share of a holder, which uses the largest of its shares. So a claim that grows, a pod
// that joins its group and a machine's next claim are one case: what the holder has is paid for.
//
// # What a pass leaves out
//
//	skipped     a node that waits behind a request that this pass has seen, until the pass ends
//	postponed   a lane whose admission the caller did not take, until the next pass
//	waitlisted  a class that is too large and keeps nothing, until it may fit
//	parked      a node that a rule stops whoever else waits, until that rule or its owner's use changes
//	suspended   a request that the caller has taken out, until it resumes it
//	set aside   a pool that the caller has taken out, with every lane that names it
//	busy        a pool with a postponed admission, until the caller can take more
//
// In the first four the node stays in the queue's tree, and is hidden.
//
// # Where to read
//
//	pass.go      the walk down the queue
//	evaluate.go  whether one request fits
//	wait.go      what a request that does not fit waits for, and keep.go what it keeps from later ones
//	holder.go    what is counted, with share.go for groups and machines and marks.go for a claim's pods
//	queue.go     how the queue is stored, so that a pass skips what cannot have changed
package scheduler
