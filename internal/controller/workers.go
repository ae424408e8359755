package controller

import (
	"context"
	"sync"
)

// Call makes one call to the Store. It returns the function that hands the answer to the Engine.
type Call = func(ctx context.Context) (answer func())

// Workers run calls while the Engine goes on. Go must return before the call is made. Calls in one
// queue may wait for each other; calls in different queues must not.
type Workers interface {
	Go(queue string, call Call)
}

// workersPerQueue is how many calls of one queue run at once.
const workersPerQueue = 32

// workerPool is the Workers of a real manager. With queues for each pool, a flood on one cannot get
// ahead of another's grants.
type workerPool struct {
	ctx     context.Context // The Engine, which calls Go, has none to pass.
	running sync.WaitGroup
	mu      sync.Mutex
	queues  map[string]*callQueue
}

type callQueue struct {
	calls   []Call
	workers int
}

func (p *workerPool) Go(name string, call Call) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.queues[name] == nil {
		p.queues[name] = &callQueue{}
	}
	q := p.queues[name]
	q.calls = append(q.calls, call)
	if q.workers < workersPerQueue {
		q.workers++
		p.running.Go(func() {
			for call := p.next(name); call != nil; call = p.next(name) {
				call(p.ctx)()
			}
		})
	}
}

// next returns a queue's next call, or nil to end the worker that asked.
func (p *workerPool) next(name string) Call {
	p.mu.Lock()
	defer p.mu.Unlock()
	q := p.queues[name]
	if len(q.calls) == 0 {
		q.workers--
		if q.workers == 0 {
			delete(p.queues, name)
		}
		return nil
	}
	call := q.calls[0]
	q.calls[0], q.calls = nil, q.calls[1:]
	return call
}

// PendingCalls returns how many API calls are queued or in flight.
func (c *Controller) PendingCalls() (calls int) {
	c.workers.mu.Lock()
	defer c.workers.mu.Unlock()
	for _, q := range c.workers.queues {
		calls += len(q.calls) + q.workers
	}
	return calls
}
