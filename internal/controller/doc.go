// Package controller is the input and output around the ledger: it watches the cluster, runs the
// ledger's rounds, and makes the API calls that they ask for.
//
// The Engine starts no goroutine and is given its store, clock, randomness and workers, so a simulation
// can step it from a seed. The Controller runs an Engine in a manager.
package controller
