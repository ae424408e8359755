package controller

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/ledger"
)

// carryOut starts the calls of a plan. Each answer goes to the Ledger, and brings on another round.
func (e *Engine) carryOut(plan *ledger.Plan) {
	for _, commit := range plan.Commits {
		e.commit(commit)
	}
	for _, w := range plan.Writes {
		if w.Request.Kind == v1.KindClaim {
			write(e.Claims, w, writeClaim)
		} else {
			write(e.Pods, w, writePod)
		}
	}
	if plan.Recount != nil {
		e.recount(plan.Recount)
	}
	for _, stopped := range plan.Panics {
		e.config.Recorder.Panicked(stopped)
	}
}

// launch makes a call to the Store without the lock, and applies its answer with it.
func (e *Engine) launch(queue string, call Call) {
	e.config.Workers.Go(queue, func(ctx context.Context) func() {
		answer := call(ctx)
		return func() { e.update(answer) }
	})
}

func (e *Engine) commit(c *ledger.Commit) {
	e.launch("commit/"+c.Pool.Name, func(ctx context.Context) func() {
		after, err := writePool(ctx, e.config.Store, c)
		return func() {
			if err == nil {
				e.Pools.fromAnswer(e.Pools.observe(after))
			}
			e.ledger.Committed(c, err)
			e.config.Recorder.Committed(c.Pool, after, err)
		}
	})
}

func writePool(ctx context.Context, store Store, c *ledger.Commit) (*v1.SeatPool, error) {
	if c.ConditionsOnly {
		return store.WritePoolConditions(ctx, c.Pool.Name, c.Status.Conditions)
	}
	return store.WritePoolStatus(ctx, Target{Name: c.Pool.Name, Version: c.Pool.ResourceVersion}, &c.Status)
}

// write sends a write to a request, on the version that it was decided on.
func write[O metav1.Object](h *Handler[O], w ledger.Write, send func(context.Context, Store, Target, ledger.Write) (O, error)) {
	e, target := h.engine, Target{Namespace: w.Request.Namespace, Name: w.Request.Name, Version: w.Request.Version}
	queue := "publish/" + w.Pools[0]
	if w.Purpose != ledger.Publish {
		queue = "update/" + w.Pools[0] // So a thousand marks or expiries do not queue ahead of a grant.
	}
	e.launch(queue, func(ctx context.Context) func() {
		object, err := send(ctx, e.config.Store, target, w)
		return func() {
			if err == nil && w.Purpose != ledger.Collect {
				h.fromAnswer(h.observe(object))
			}
			if e.ledger.Written(w, err) {
				e.config.Recorder.Wrote(w, err)
			}
		}
	})
}

func writeClaim(ctx context.Context, store Store, target Target, w ledger.Write) (*v1.SeatClaim, error) {
	switch w.Purpose {
	case ledger.Cancel:
		return store.BumpClaimVersion(ctx, target, w.Nonce)
	case ledger.Collect:
		return nil, store.DeleteClaim(ctx, target)
	default:
		return store.WriteClaimStatus(ctx, target, w.Status)
	}
}

func writePod(ctx context.Context, store Store, target Target, w ledger.Write) (*corev1.Pod, error) {
	switch w.Purpose {
	case ledger.Cancel:
		return store.BumpPodVersion(ctx, target, w.Nonce)
	case ledger.Publish:
		return store.UngatePod(ctx, target, grantAnnotations(w))
	case ledger.Deny:
		return store.FailPod(ctx, target, *w.Denied)
	default:
		return store.AnnotatePod(ctx, target, annotationsFor(w))
	}
}

// grantAnnotations also tell the pod's program what it got.
func grantAnnotations(w ledger.Write) Annotations {
	annotations := annotationsFor(w)
	annotations[v1.PoolsAnnotation] = new(strings.Join(w.Pools, ","))
	if w.Server != "" {
		annotations[v1.ServerAnnotation] = &w.Server
	}
	return annotations
}

func annotationsFor(w ledger.Write) Annotations {
	annotations := Annotations{}
	if w.Mark != nil {
		mark, _ := json.Marshal(w.Mark) // Strings, numbers and a time always encode.
		annotations[v1.GrantAnnotation], annotations[v1.WaitingAnnotation] = new(string(mark)), nil
	}
	if w.Reason.Code != "" {
		annotations[v1.WaitingAnnotation] = new(w.Reason.String())
	}
	if w.ClaimPools != nil {
		annotations[v1.ClaimPoolsAnnotation] = w.ClaimPools
	}
	return annotations
}

// recount lists claims and pods at the same time, and tells the Ledger once both lists are in it.
func (e *Engine) recount(recount *ledger.Recount) {
	var outcomes []error
	listed := func(err error) {
		outcomes = append(outcomes, err)
		if len(outcomes) == 2 {
			e.ledger.Recounted(recount, errors.Join(outcomes...))
			e.config.Recorder.Recounted(errors.Join(outcomes...))
		}
	}
	relist(e.Claims, e.config.Store.ListClaims, listed)
	relist(e.Pods, e.config.Store.ListPods, listed)
}

func relist[O metav1.Object](h *Handler[O], list func(context.Context, func(O)) (string, error), done func(error)) {
	known := h.upTo
	h.engine.launch("recount", func(ctx context.Context) func() {
		var all []observation
		version, err := list(ctx, func(object O) { all = append(all, h.observe(object)) })
		return func() {
			if err == nil {
				h.engine.expectNotBefore(known, version)
				h.replace(all, version)
			}
			done(err)
		}
	})
}
