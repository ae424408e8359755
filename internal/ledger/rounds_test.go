package ledger_test

import (
	"cmp"
	"encoding/json"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/ledger"
)

// settle runs rounds for the rest of this second, and only when the Ledger has cause for one.
func (w *world) settle(inFlight bool) {
	late := w.heldBack
	w.heldBack = nil
	for _, write := range late {
		w.write(write)
	}
	for range 100 {
		plan := w.ledger.Round()
		if w.carryOut(&plan, inFlight) {
			continue
		}
		if plan.Wake.IsZero() || plan.Wake.Sub(w.now) >= time.Second {
			return
		}
		w.ledger.SetTime(plan.Wake)
	}
	w.t.Fatalf("the ledger never comes to rest:\n%s", w.describe())
}

// carryOut makes the calls of a plan, and reports whether there was one.
func (w *world) carryOut(plan *ledger.Plan, inFlight bool) bool {
	for _, stopped := range plan.Panics {
		w.t.Fatal(stopped.Err)
	}
	for _, commit := range plan.Commits {
		w.editPool(commit.Pool.Name, func(pool *v1.SeatPool) { pool.Status = commit.Status })
		w.ledger.Committed(commit, nil)
	}
	for _, write := range plan.Writes {
		if inFlight && write.Purpose == ledger.Publish {
			w.heldBack = append(w.heldBack, write)
		} else {
			w.write(write)
		}
	}
	if plan.Recount != nil {
		w.ledger.Recounted(plan.Recount, nil)
	}
	return len(plan.Commits)+len(plan.Writes) > 0 || plan.Recount != nil
}

// write changes a request, if that is still at the version that was decided on.
func (w *world) write(write ledger.Write) {
	var err error
	switch r := write.Request; {
	case w.ledger.Request(r.RequestRef) != r:
		err = apierrors.NewConflict(schema.GroupResource{}, r.Name, nil)
	case write.Purpose == ledger.Collect:
		w.deleteRequest(r.Kind, r.Namespace, r.Name)
	case r.Kind == v1.KindPod:
		w.editPod(r.Namespace, r.Name, func(pod *corev1.Pod) { w.writePod(pod, write) })
	default:
		w.editClaim(r.Namespace, r.Name, func(claim *v1.SeatClaim) { claim.Status = *cmp.Or(write.Status, &claim.Status) })
	}
	w.ledger.Written(write, err)
}

func (w *world) writePod(pod *corev1.Pod, write ledger.Write) {
	if write.Mark != nil {
		mark, err := json.Marshal(write.Mark)
		if err != nil {
			w.t.Fatalf("%v", err)
		}
		pod.Annotations[v1.GrantAnnotation] = string(mark)
	}
	if write.Server != "" {
		pod.Annotations[v1.ServerAnnotation] = write.Server
	}
	if write.Reason.Code != "" {
		pod.Annotations[v1.WaitingAnnotation] = write.Reason.String()
	}
	if write.ClaimPools != nil {
		pod.Annotations[v1.ClaimPoolsAnnotation] = *write.ClaimPools
	}
	if write.Purpose == ledger.Publish {
		pod.Spec.SchedulingGates = nil
		delete(pod.Annotations, v1.WaitingAnnotation)
	}
	if write.Purpose == ledger.Deny {
		pod.Status.Phase = corev1.PodFailed
	}
}
