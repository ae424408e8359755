package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/wait"

	"seatgate.dev/seatgate/test/checker"
	"seatgate.dev/seatgate/test/controlplane"
)

// windDown bounds all that a run does besides its load.
const windDown = 4 * time.Minute

type options struct {
	seed           uint64
	grants, faults int
	duration       time.Duration
	clients        int
}

// random returns one of the seed's independent streams.
func (o options) random(stream int) *rand.Rand { return rand.New(rand.NewPCG(o.seed, uint64(stream))) }

type outcome struct {
	checker.Counts
	faults, violations int
}

func (o outcome) String() string {
	return fmt.Sprintf("%d grants (%d checked for order, %d joins, %d machine shares, %d later choices), %d faults, %d violations",
		o.Grants, o.Alike, o.Joins, o.MachineShares, o.LaterChoices, o.faults, o.violations)
}

// unexercised is an error if a way to be granted never happened, and so passed unchecked.
func (o outcome) unexercised() error {
	if o.Joins == 0 || o.MachineShares == 0 || o.LaterChoices == 0 {
		return errors.New("the run had no join, no machine share or no later choice")
	}
	return nil
}

// An experiment is one run on an installed plane.
type experiment struct {
	options
	plane    *controlplane.Plane
	history  *history
	network  *network
	managers *fleet
	injected tally
}

func run(ctx context.Context, plane *controlplane.Plane, o options) (outcome, error) {
	if _, err := plane.Build(ctx, "manager"); err != nil {
		return outcome{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, o.duration+windDown)
	defer cancel()
	history, err := followHistory(ctx, plane.EtcdURL)
	if err != nil {
		return outcome{}, err
	}
	defer history.close()
	e := &experiment{options: o, plane: plane, history: history, network: newNetwork(o.random(0))}
	e.managers = &fleet{plane: plane, server: plane.NewProxy(e.network.carry)}
	defer e.managers.kill()

	log.Printf("seed %d", o.seed)
	for _, step := range []func(context.Context) error{e.signContract, e.managers.revive, e.storm, e.settle, e.empty, e.settle} {
		if err = step(ctx); err != nil {
			break
		}
	}
	log.Printf("writes checked: %s", &history.writes)
	log.Printf("faults: %s", &e.injected)
	return e.outcome(), errors.Join(err, history.failure(), e.outcome().unexercised())
}

func (e *experiment) outcome() outcome {
	counts, violations := e.history.counts()
	return outcome{counts, e.injected.total(), violations}
}

// storm runs the load and the faults until there have been enough of both.
func (e *experiment) storm(ctx context.Context) error {
	ctx, enough := context.WithTimeout(ctx, e.duration)
	defer enough()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return e.inject(ctx, e.random(1), e.processFaults(), 6*time.Second) })
	group.Go(func() error { return e.inject(ctx, e.random(2), e.trafficFaults(), 1300*time.Millisecond) })
	group.Go(func() error { e.administer(ctx, e.random(3)); return nil })
	for i := range e.clients {
		user := &user{experiment: e, id: i, random: e.random(4 + i)}
		group.Go(func() error { user.work(ctx); return nil })
	}
	go wait.Until(func() { log.Print(e.outcome()) }, 10*time.Second, ctx.Done())
	wait.UntilWithContext(ctx, func(context.Context) {
		if now := e.outcome(); now.Grants >= e.grants && now.faults >= e.faults && now.unexercised() == nil || e.history.failure() != nil {
			enough()
		}
	}, 100*time.Millisecond)
	return group.Wait()
}

// settle waits, with no more faults, for the store to be as it must be at rest. What is still wrong
// when the wait ends is a violation.
func (e *experiment) settle(ctx context.Context) error {
	err := controlplane.WaitFor(ctx, func(ctx context.Context) error {
		return errors.Join(e.managers.revive(ctx), e.history.catchUp(ctx), e.history.unrest())
	})
	if err != nil {
		e.history.condemn()
	}
	return err
}

// pause waits for a time, or until ctx ends.
func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func upTo(random *rand.Rand, d time.Duration) time.Duration {
	return time.Duration(random.Int64N(int64(d)))
}

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }
