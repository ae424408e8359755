package controller

import (
	"math/rand/v2"
	"sync"
	"time"

	"k8s.io/utils/clock"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/ledger"
	"seatgate.dev/seatgate/internal/scheduler"
)

// Recorder is told what an Engine that leads does and sees. It must not block or call the Engine.
type Recorder interface {
	// Holding says that the seats of a claim or pod went from before to after.
	Holding(r *ledger.Request, before, after scheduler.Seats)
	// Wrote says how a write to a request ended. A conflict is reported only if it keeps happening.
	Wrote(w ledger.Write, err error)
	// Committed says how a write of a pool's status ended. On an error, after is nil.
	Committed(before, after *v1.SeatPool, err error)
	// Recounted says how a recount ended.
	Recounted(err error)
	// Panicked says that a panic has stopped a pool. A standby reports that too.
	Panicked(ledger.Panic)
	// RoundTook says how long a round took.
	RoundTook(time.Duration)
}

// Config is what an Engine is given.
type Config struct {
	Store    Store
	Clock    clock.PassiveClock
	Rand     *rand.Rand
	Workers  Workers
	Recorder Recorder
	// PrecedeGates are the scheduling gates of others that do not keep a pod from asking.
	PrecedeGates []string
}

// Engine puts watch events and answers into a Ledger, and carries out its plans. It is safe for
// concurrent use, and safe beside any number of other Engines.
type Engine struct {
	Handlers
	config  Config
	wakeups chan struct{}

	mu      sync.Mutex
	ledger  *ledger.Ledger
	leading bool
	fatal   error
}

// NewEngine returns an Engine on standby: it follows its Handlers, and writes nothing until Lead.
func NewEngine(config Config) *Engine {
	e := &Engine{config: config, wakeups: make(chan struct{}, 1), ledger: ledger.New(config.Clock.Now(), config.Rand.Uint64)}
	e.Handlers = e.newHandlers()
	return e
}

// Lead starts the granting.
func (e *Engine) Lead() {
	e.update(func() { e.leading = true })
}

// Wakeups signals that Step has something new to look at.
func (e *Engine) Wakeups() <-chan struct{} {
	return e.wakeups
}

// Step runs one round, and starts the calls that it asks for. It returns when it must be called again
// if there is no wakeup; the zero time means never.
func (e *Engine) Step() time.Time {
	defer e.lock()()
	var plan ledger.Plan
	if e.active() {
		began := e.config.Clock.Now()
		plan = e.ledger.Round()
		e.config.Recorder.RoundTook(e.config.Clock.Since(began))
	} else {
		plan = e.ledger.StandBy()
	}
	e.carryOut(&plan)
	return plan.Wake
}

// Err returns why the Engine has stopped for good, if it has.
func (e *Engine) Err() error {
	defer e.lock()()
	return e.fatal
}

// Synced reports whether every Handler has had its first list.
func (e *Engine) Synced() bool {
	defer e.lock()()
	return e.synced()
}

// Stats counts every pool. On standby it returns none, so that replicas never add up.
func (e *Engine) Stats() []ledger.PoolStats {
	defer e.lock()()
	if !e.active() {
		return nil
	}
	return e.ledger.Stats()
}

// WaitingForMissingPools counts the requests that wait for pools which do not exist. On standby it is 0.
func (e *Engine) WaitingForMissingPools() int {
	defer e.lock()()
	if !e.active() {
		return 0
	}
	return e.ledger.WaitingForMissingPools()
}

func (e *Engine) active() bool {
	return e.leading && e.fatal == nil && e.synced()
}

func (e *Engine) lock() (unlock func()) {
	e.mu.Lock()
	e.ledger.SetTime(e.config.Clock.Now())
	return e.mu.Unlock
}

// update changes the Engine's state from outside Step.
func (e *Engine) update(change func()) {
	defer e.lock()()
	change()
	select {
	case e.wakeups <- struct{}{}:
	default:
	}
}
