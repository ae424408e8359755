package main

import (
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"time"

	"seatgate.dev/seatgate/test/checker"
)

// maxEvents is far more than a run that comes to rest takes.
const maxEvents = 100_000

const panicked checker.Rule = "panic"

// A world is one run: a store, its users and its managers, on one clock and one source of chance.
type world struct {
	settings
	profile
	faults
	random   *rand.Rand
	began    time.Time
	now      time.Time
	upcoming []event // the next is last
	events   int
	store    *store
	history  []change
	managers []*manager

	checker    *checker.Checker
	writer     writer // of the write being made
	violations []checker.Violation
	trace      []string
	tally      tally
}

// settings are what a run is told besides its seed.
type settings struct {
	// only, if it is set, is the one rule whose breach counts.
	only checker.Rule
	// detail is how much to trace. Tracing never changes a run.
	detail detail
}

// A writer is who makes a write, and how old what it goes by may be.
type writer struct {
	name      string
	knows     time.Time
	slowPools []string
	byHand    bool
}

type event struct {
	at time.Time
	do func()
}

func newWorld(seed uint64, s settings) *world {
	start := time.Date(2027, time.January, 1, 9, 0, 0, 0, time.UTC)
	w := &world{settings: s, random: rand.New(rand.NewPCG(seed, 0)), began: start, now: start, tally: tally{}}
	w.store = newStore(func() time.Time { return w.now }, w.stored)
	w.profile = w.drawProfile()
	w.checker = checker.New(w.skew)
	return w
}

// simulate plays the run of one seed, up to its first violation.
func simulate(seed uint64, s settings) (w *world) {
	w = newWorld(seed, s)
	defer func() {
		if cause := recover(); cause != nil {
			w.violate(checker.Violation{Rule: panicked, Message: fmt.Sprintf("%v\n%s", cause, debug.Stack())})
		}
		w.tally.addCounts(w.checker.Counts())
	}()
	w.setUp()
	for i := range w.replicas {
		w.startManager(i)
	}
	w.makeMoves()
	stream := w.stream
	if w.endFaults(); stream {
		w.streamSmallJobs()
	}
	return w
}

// makeMoves lets users and faults loose, one move at a time.
func (w *world) makeMoves() {
	moves := w.drawMoves()
	for range w.moves {
		w.runFor(w.upTo(w.pace))
		if w.failed() {
			return
		}
		oneOf(w, moves...)()
	}
}

// endFaults checks the store at rest. It then checks that managers which have been
// idle still wake, for a report and for seats that come free.
func (w *world) endFaults() {
	w.profile, w.faults = profile{pools: w.pools, claims: w.claims, features: w.features}, faults{}
	w.note(writes, "the faults stop")
	for _, m := range w.managers {
		m.setClock(0)
	}
	w.runFor(time.Minute)
	watchedSince := w.now
	w.runFor(2 * time.Minute)
	w.checkAtRest()
	w.violate(w.checker.Overdue(watchedSince, w.now)...)
	w.reportAll()
	w.deleteClaim()
	w.deletePod()
	w.runFor(3 * time.Second)
	w.checkAtRest()
}

func (w *world) checkAtRest() {
	if !w.failed() {
		w.violate(w.checker.AtRest(w.now)...)
	}
}

// after schedules something. Things due at one time happen in the order that they were scheduled.
func (w *world) after(delay time.Duration, do func()) {
	at := w.now.Add(delay)
	i, _ := slices.BinarySearchFunc(w.upcoming, at, func(e event, at time.Time) int { return at.Compare(e.at) })
	w.upcoming = slices.Insert(w.upcoming, i, event{at, do})
}

func (w *world) runFor(d time.Duration) {
	end := w.now.Add(d)
	for last := len(w.upcoming) - 1; last >= 0 && !w.failed() && w.events <= maxEvents && !w.upcoming[last].at.After(end); last = len(w.upcoming) - 1 {
		next := w.upcoming[last]
		w.upcoming = w.upcoming[:last]
		w.advanceTo(next.at)
		next.do()
		if w.events++; w.events > maxEvents {
			w.violate(checker.Violation{Rule: checker.Stuck, Message: "the managers never come to rest"})
		}
	}
	if !w.failed() {
		w.advanceTo(end)
	}
}

func (w *world) advanceTo(t time.Time) {
	if t.After(w.now) {
		w.now = t
	}
}

// stored shows a write to the checker and to every watch.
func (w *world) stored(c change) {
	w.now = w.now.Add(time.Microsecond) // No two writes share an instant.
	c.at = w.now
	w.history = append(w.history, c)
	w.noteWrite(c)
	event := checker.Event{Object: c.object, Deleted: c.deleted, At: w.now, SlowPools: w.writer.slowPools, ByHand: w.writer.byHand}
	if !w.writer.knows.IsZero() {
		event.Lag = w.now.Sub(w.writer.knows)
	}
	w.violate(w.checker.Observe(event)...)
	for _, m := range w.managers {
		m.watches[keyOf(c.object).kind].offer(c)
	}
}

func (w *world) violate(violations ...checker.Violation) {
	for _, violation := range violations {
		if w.only == "" || violation.Rule == w.only {
			w.violations = append(w.violations, violation)
		}
	}
}

func (w *world) failed() bool { return len(w.violations) > 0 }

func (w *world) chance(p float64) bool { return w.random.Float64() < p }

func (w *world) upTo(d time.Duration) time.Duration {
	return time.Duration(w.random.Int64N(int64(d) + 1))
}

func oneOf[T any](w *world, choices ...T) T { return choices[w.random.IntN(len(choices))] }
