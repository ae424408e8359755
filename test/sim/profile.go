package main

import (
	"strings"
	"time"
)

// A profile is what sort of run a seed makes. Runs differ in kind and not only in detail, because a
// rare order of events needs some faults to be common and the rest to keep out of its way.
type profile struct {
	pools          []string
	replicas       int
	claims         []string // the names that claims may have
	moves          int
	pace           time.Duration // the longest pause between two moves
	rules          float64       // the chance that a pool has each optional rule
	delayRate      float64       // the chance that a message is held up
	slowChannel    string        // a queue or a watch whose messages mostly are
	failureRate    float64       // the chance that a call to the store goes wrong
	skew           time.Duration // how far a manager's clock may be off
	ambushes       float64       // the chance that a pool is wiped just as one of its grants is sent
	choiceAmbushes float64       // the same for a grant on a later choice, which is too rare to leave to that
	stream         bool          // whether the run ends with a stream of small jobs
	features
}

// features are the chances that a request has each of the things that some runs leave out.
type features struct{ groups, machines, alternatives float64 }

func poolNames() []string { return []string{"a", "b", "c"} }

func (w *world) drawProfile() profile {
	return profile{
		pools:          poolNames()[:oneOf(w, 1, 1, 2, 2, 3)],
		claims:         []string{"run-9", "run-10", "c3", "c4"}[:oneOf(w, 1, 2, 4, 4)],
		replicas:       oneOf(w, 1, 2, 2, 3),
		moves:          oneOf(w, 15, 30, 45, 90),
		pace:           oneOf(w, 10*time.Millisecond, 100*time.Millisecond, 400*time.Millisecond),
		rules:          oneOf(w, 0, 0.2, 0.5),
		delayRate:      oneOf(w, 0.03, 0.15, 0.4),
		slowChannel:    oneOf(w, "", "", "publish", "publish", "commit", "recount", "SeatPool", "SeatClaim", "Pod"),
		failureRate:    oneOf(w, 0, 0.05, 0.25),
		skew:           oneOf(w, 0, 0, time.Second),
		ambushes:       oneOf(w, 0, 0, 0, 0.3),
		choiceAmbushes: oneOf(w, 0, 0.6),
		stream:         w.chance(0.3),
		features:       features{oneOf(w, 0, 0, 0.7), oneOf(w, 0, 0, 0.8), oneOf(w, 0, 0, 0.7)},
	}
}

// drawMoves picks what users and fate may do in this run. A move is listed once for each share.
func (w *world) drawMoves() []func() {
	moves := []func(){w.createClaim, w.createClaim, w.createClaim, w.deleteClaim, w.deleteClaim}
	if w.chance(0.3) { // Pods on claims have the most ways to go wrong.
		moves = []func(){w.createClaim, w.recreateClaim, w.resizeClaim, w.createPodOnClaim, w.createPodOnClaim, w.deletePod}
	}
	for _, optional := range [][]func(){
		{w.createPod, w.createPod, w.advancePod, w.deletePod},
		{w.createPodOnClaim, w.createPodOnClaim, w.createPodOnClaim, w.advancePod, w.deletePod},
		{w.resizeClaim, w.resizeClaim}, {w.renewClaim}, {w.recreateClaim},
		{w.editPool}, {w.recreatePool, w.wipePoolStatus, w.wipeUnderHold},
		{w.crash}, {w.breakWatch}, {w.refuseWrites},
	} {
		if w.chance(0.5) {
			moves = append(moves, optional...)
		}
	}
	for _, rare := range []func(){
		w.reportAll, w.spoilReport, w.relabelNamespace, w.togglePriorityClass, w.jumpClock,
		w.liftGate, w.ageClaim, w.editPodsPerSeat, w.throttle, w.stallPool,
	} {
		if w.chance(0.25) {
			moves = append(moves, rare)
		}
	}
	return append(moves, w.featureMoves()...)
}

func (w *world) featureMoves() (moves []func()) {
	if w.groups > 0 {
		moves = append(moves, w.createPod, w.createMember, w.createMember, w.createMembers, w.terminatePod, w.deletePod, w.deletePod)
	}
	if w.machines > 0 {
		moves = append(moves, w.createNeighbour, w.createNeighbour, w.deleteClaim, oneOf(w, w.moveClaim, w.editCountBy, w.editSubjectRules))
	}
	if w.alternatives > 0 {
		moves = append(moves, w.createPod, w.raceForChoice, w.deletePod, w.deletePod)
	}
	return moves
}

// These, followed by a pool's name, are a manager's queues for that pool's status writes and grants.
const commitQueue, publishQueue = "commit/", "publish/"

// latency is how long one message takes: mostly no time, sometimes as long as several moves.
func (w *world) latency() time.Duration {
	if w.chance(w.delayRate) {
		return w.delay()
	}
	return w.upTo(time.Millisecond)
}

// latencyOn is the latency in a queue of calls, or on the watch of a kind.
func (w *world) latencyOn(channel string) time.Duration {
	if channel == commitQueue+w.stall.pool && w.now.Before(w.stall.until) {
		return min(w.stall.latency, w.stall.until.Sub(w.now))
	}
	if w.slowChannel != "" && strings.HasPrefix(channel, w.slowChannel) && w.chance(0.5) {
		return w.delay()
	}
	return w.latency()
}

func (w *world) delay() time.Duration { return w.upTo(oneOf(w, w.pace, 3*w.pace, 10*w.pace)) }
