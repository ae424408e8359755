package main

import (
	"context"
	"math/rand/v2"
	"strconv"
	"time"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/controller"
	"seatgate.dev/seatgate/internal/ledger"
	"seatgate.dev/seatgate/internal/scheduler"
	"seatgate.dev/seatgate/internal/timerqueue"
	"seatgate.dev/seatgate/test/checker"
)

// A manager is one life of one process. It is its Engine's clock, workers and recorder.
type manager struct {
	world      *world
	name       string
	engine     *controller.Engine
	watches    map[kind]*watch
	watchOrder []*watch
	commits    commitLog
	offset     time.Duration
	dead       bool
	stepDue    bool      // a step is scheduled
	alarm      time.Time // when the Engine asked to be woken, on its own clock
}

func (w *world) startManager(slot int) {
	w.tally["managers"]++
	m := &manager{world: w, name: "m" + strconv.Itoa(w.tally["managers"]), watches: map[kind]*watch{}, commits: newCommitLog()}
	m.offset = w.upTo(2*w.skew) - w.skew
	m.engine = controller.NewEngine(controller.Config{
		Store: loggedConnection{connection{w.store, w.carry}, m.commits}, Clock: m, Workers: m, Recorder: m,
		PrecedeGates: scheduler.DefaultPrecedeGates(),
		Rand:         rand.New(rand.NewPCG(w.random.Uint64(), 0)),
	})
	startWatch(m, m.engine.Pools)
	startWatch(m, m.engine.Claims)
	startWatch(m, m.engine.Pods)
	startWatch(m, m.engine.Reports)
	startWatch(m, m.engine.Namespaces)
	startWatch(m, m.engine.PriorityClasses)
	m.after(w.latency(), m.engine.Lead)
	if slot == len(w.managers) {
		w.managers = append(w.managers, m)
	}
	w.managers[slot] = m
}

// after schedules something in the process, if it lives that long.
func (m *manager) after(delay time.Duration, do func()) {
	m.world.after(delay, func() {
		if !m.dead {
			do()
			m.stepIfWoken()
		}
	})
}

// stepIfWoken is the real manager's loop: it steps only on a signal or at the time that it was
// given, so a lost wake-up shows as a stuck request.
func (m *manager) stepIfWoken() {
	if m.stepDue || len(m.engine.Wakeups()) == 0 {
		return
	}
	m.stepDue = true
	m.after(m.world.upTo(time.Millisecond), func() {
		<-m.engine.Wakeups()
		m.stepDue = false
		m.step()
	})
}

func (m *manager) step() {
	if wake := m.engine.Step(); !wake.Equal(m.alarm) {
		m.setAlarm(wake)
	}
	if err := m.engine.Err(); err != nil {
		m.world.violate(checker.Violation{Rule: checker.Stuck, Message: m.name + " gave up: " + err.Error()})
	}
}

func (m *manager) setAlarm(wake time.Time) {
	if m.alarm = wake; wake.IsZero() {
		return
	}
	m.after(max(wake.Sub(m.Now()), time.Microsecond), func() {
		if m.alarm.Equal(wake) {
			m.alarm = time.Time{}
			m.step()
		}
	})
}

func (m *manager) setClock(offset time.Duration) {
	m.offset = offset
	m.setAlarm(m.alarm)
}

// knows is the time of the oldest write that the manager has not been told of.
func (m *manager) knows() time.Time {
	oldest := m.world.now
	for _, watch := range m.watchOrder {
		for _, message := range watch.pending {
			oldest = timerqueue.Earliest(oldest, message.since)
		}
	}
	return oldest
}

func (m *manager) Now() time.Time                  { return m.world.now.Add(m.offset) }
func (m *manager) Since(t time.Time) time.Duration { return m.Now().Sub(t) }

// Go makes a call some time later, even if the process has died by then, and answers later still.
func (m *manager) Go(queue string, call controller.Call) {
	w := m.world
	caller := writer{name: m.name, knows: m.knows(), slowPools: m.commits.slowPools(w)}
	m.commits.begin(queue, w.now)
	w.note(steps, "%s starts a call in queue %s", m.name, queue)
	w.after(w.latencyOn(queue)+w.ambush(queue), func() {
		var answer func()
		w.as(caller, func() { answer = call(context.Background()) })
		m.after(w.latencyOn(queue), func() { m.commits.end(queue); answer() })
	})
}

func (m *manager) Holding(*ledger.Request, scheduler.Seats, scheduler.Seats) {}

func (m *manager) Wrote(write ledger.Write, err error) {
	if err == nil {
		m.world.tally[string(write.Purpose)]++
	}
	m.world.note(steps, "%s hears of its %s of %s@%s: %v", m.name, write.Purpose, write.Request.RequestRef, write.Request.Version, err)
}

func (m *manager) Committed(before, after *v1.SeatPool, err error) {
	m.commits.answered(before, after, err)
	m.world.note(steps, "%s hears of its commit on pool %s@%s: %v", m.name, before.Name, before.ResourceVersion, err)
}

func (m *manager) Recounted(err error) {
	m.world.tally["recount"]++
	m.world.note(steps, "%s has recounted: %v", m.name, err)
}

func (m *manager) Panicked(p ledger.Panic) {
	m.world.violate(checker.Violation{Rule: panicked, Message: p.Err.Error()})
}

func (m *manager) RoundTook(time.Duration) {}
