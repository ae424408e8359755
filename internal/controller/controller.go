package controller

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/metadata"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"seatgate.dev/seatgate/internal/kube"
	"seatgate.dev/seatgate/internal/timerqueue"
)

// Controller runs an Engine against the API server. It watches on every replica, so that each can
// answer admission and take over at once, and grants on the leader.
type Controller struct {
	*Engine
	store    *APIStore
	workers  *workerPool
	live     client.Reader
	metadata metadata.Interface
	log      logr.Logger
	synced   chan struct{}
	// stepped is when the loop last went round.
	stepped atomic.Pointer[time.Time]
}

const (
	// heartbeat is the longest that the loop sleeps, which also bounds the effect of a step of the wall clock.
	heartbeat = 2 * time.Second
	// hungAfter is far longer than the longest round or list that the loop may have to wait for.
	hungAfter = 30 * time.Second
)

// Setup adds a Controller to a manager.
func Setup(mgr manager.Manager, recorder Recorder, precedeGates []string) (*Controller, error) {
	c := &Controller{workers: &workerPool{queues: map[string]*callQueue{}}, live: mgr.GetAPIReader(), log: mgr.GetLogger(), synced: make(chan struct{})}
	var err error
	if c.store, err = NewAPIStore(mgr.GetConfig(), mgr.GetHTTPClient()); err != nil {
		return nil, err
	}
	if c.metadata, err = metadata.NewForConfigAndClient(kube.Unthrottled(mgr.GetConfig()), mgr.GetHTTPClient()); err != nil {
		return nil, err
	}
	c.Engine = NewEngine(Config{
		Store: c.store, Clock: clock.RealClock{}, Workers: c.workers, Recorder: recorder, PrecedeGates: precedeGates,
		Rand: rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())), // Stamps must differ, not be secret.
	})
	return c, errors.Join(mgr.Add(everyReplica(c.run)), mgr.Add(manager.RunnableFunc(c.lead)))
}

// everyReplica is a runnable that does not wait to be elected.
type everyReplica func(context.Context) error

func (r everyReplica) Start(ctx context.Context) error { return r(ctx) }
func (everyReplica) NeedLeaderElection() bool          { return false }

// Ready is a readiness check that passes once the Controller has seen the whole cluster.
func (c *Controller) Ready(*http.Request) error {
	if !c.Synced() {
		return errors.New("pools, claims and pods are still being read")
	}
	return nil
}

// Live is a liveness check that fails if the loop has hung. A leader in that state would keep its Lease.
func (c *Controller) Live(*http.Request) error {
	if last := c.stepped.Load(); last != nil && time.Since(*last) > hungAfter {
		return fmt.Errorf("no round has ended for %s", time.Since(*last).Round(time.Second))
	}
	return nil
}

func (c *Controller) run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	var watches sync.WaitGroup
	defer c.workers.running.Wait()
	defer watches.Wait()
	defer cancel()
	c.workers.ctx = ctx
	watches.Go(func() { watch(ctx, c.store.pools, c.Pools) })
	watches.Go(func() { watch(ctx, c.store.claims, c.Claims) })
	watches.Go(func() { watch(ctx, c.store.pods, c.Pods) })
	watches.Go(func() { watch(ctx, c.store.reports, c.Reports) })
	watches.Go(func() { watch(ctx, c.store.namespaces, c.Namespaces) })
	watches.Go(func() { watch(ctx, c.store.classes, c.PriorityClasses) })
	return c.stepUntilDone(ctx)
}

func (c *Controller) stepUntilDone(ctx context.Context) error {
	announceSynced := sync.OnceFunc(func() { close(c.synced) })
	timer := time.NewTimer(0)
	defer timer.Stop()
	for c.Err() == nil {
		select {
		case <-ctx.Done():
			return nil
		case <-c.Wakeups():
		case <-timer.C:
		}
		if c.Synced() {
			announceSynced()
		}
		wake, now := c.Step(), time.Now()
		c.stepped.Store(&now)
		timer.Reset(timerqueue.Earliest(wake, now.Add(heartbeat)).Sub(now))
	}
	return c.Err()
}
