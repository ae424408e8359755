package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	watchapi "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/controller"
	"seatgate.dev/seatgate/test/controlplane"
)

// A side is the simulated store or the real one, with one pool, one claim and one pod in play.
type side struct {
	controller.Store
	create func(client.Object) error
	delete func(client.Object) error
	resize func(seats int32) (*v1.SeatClaim, error)
	// versions are all that each kind's object has had, oldest first, across re-creation.
	versions map[kind][]string
}

// An answer is what must be the same on both sides.
type answer struct {
	Reason metav1.StatusReason
	Moved  bool
	State  any
}

func TestTheSimulatedStoreAnswersAsARealOneDoes(t *testing.T) {
	ctrllog.SetLogger(logr.Discard())
	plane, err := controlplane.Start(t.Context(), controlplane.Options{})
	must(t, err)
	t.Cleanup(plane.Stop)
	must(t, plane.InstallCRDs(t.Context()))
	genuine := realSide(t, plane)
	t.Run("random calls", func(t *testing.T) { compareCalls(t, genuine, simulatedSide()) })
	t.Run("a pod's life", func(t *testing.T) { followPod(t, plane, genuine) })
}

// followPod checks what the simulation's users and watches take for granted.
func followPod(t *testing.T, plane *controlplane.Plane, store controller.Store) {
	ctx, gate := t.Context(), []corev1.PodSchedulingGate{{Name: v1.SchedulingGate}}
	pod := controlplane.NewPod(metav1.NamespaceDefault, "followed", nil)
	pod.Finalizers, pod.Spec.SchedulingGates = []string{"example.com/keep"}, gate
	must(t, plane.Client.Create(ctx, pod))
	must(t, plane.Client.Delete(ctx, pod))
	target := controller.Target{Namespace: pod.Namespace, Name: pod.Name}
	pod, err := store.UngatePod(ctx, target, nil)
	if err != nil || pod.DeletionTimestamp == nil || len(pod.Spec.SchedulingGates) > 0 {
		t.Fatalf("ungating a terminating pod gave %v, %v", pod, err)
	}
	pod.Spec.SchedulingGates = gate
	if err := plane.Client.Update(ctx, pod); !apierrors.IsInvalid(err) {
		t.Errorf("putting the gate back gave %v, want Invalid", err)
	}
	live, err := plane.Client.Watch(ctx, &corev1.PodList{}, &client.ListOptions{
		Raw: &metav1.ListOptions{ResourceVersion: pod.ResourceVersion, FieldSelector: "status.phase!=Failed"},
	})
	must(t, err)
	defer live.Stop()
	pod, err = store.FailPod(ctx, target, corev1.PodCondition{Type: v1.DeniedCondition, Status: corev1.ConditionTrue})
	must(t, err)
	if event := <-live.ResultChan(); event.Type != watchapi.Deleted || event.Object.(*corev1.Pod).ResourceVersion != pod.ResourceVersion {
		t.Errorf("a pod that ended at version %s left the watch with %v", pod.ResourceVersion, event)
	}
}

func compareCalls(t *testing.T, genuine, simulated *side) {
	seen := map[string]bool{}
	for step := range uint64(600) {
		what, want := genuine.play(t, step)
		if _, got := simulated.play(t, step); !cmp.Equal(want, got, cmpopts.EquateEmpty()) {
			t.Fatalf("step %d, %s (-real +simulated):\n%s", step, what, cmp.Diff(want, got, cmpopts.EquateEmpty()))
		}
		seen[fmt.Sprint(want.Reason, want.Moved)] = true
	}
	for _, outcome := range []string{"true", "false", "Conflictfalse", "NotFoundfalse", "AlreadyExistsfalse"} {
		if !seen[outcome] {
			t.Errorf("no step ended in %q; got %v", outcome, seen)
		}
	}
}

const inPlay = "subject"

func named(object client.Object) client.Object {
	if _, clusterScoped := object.(*v1.SeatPool); !clusterScoped {
		object.SetNamespace(metav1.NamespaceDefault)
	}
	object.SetName(inPlay)
	return object
}

func simulatedSide() *side {
	s := newStore(time.Now, func(change) {})
	s.revision = 1
	return &side{
		Store:  connection{s, func(_ refusal, call func() error) error { return call() }},
		create: s.create,
		delete: func(object client.Object) error { return s.delete(keyOf(object), "") },
		resize: func(seats int32) (*v1.SeatClaim, error) {
			return update(s, metav1.NamespaceDefault, inPlay, "", func(claim *v1.SeatClaim) { claim.Spec.Seats = seats })
		},
		versions: map[kind][]string{},
	}
}

func realSide(t *testing.T, plane *controlplane.Plane) *side {
	ctx := t.Context()
	httpClient, err := rest.HTTPClientFor(plane.Config)
	must(t, err)
	store, err := controller.NewAPIStore(plane.Config, httpClient)
	must(t, err)
	return &side{
		Store:  store,
		create: func(object client.Object) error { return plane.Client.Create(ctx, object) },
		delete: func(object client.Object) error { return plane.Client.Delete(ctx, object) },
		resize: func(seats int32) (*v1.SeatClaim, error) {
			claim := &v1.SeatClaim{}
			return claim, plane.Client.Patch(ctx, named(claim), client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"seats":%d}}`, seats)))
		},
		versions: map[kind][]string{},
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// play makes the call that a step's number picks. Values are few, so that many writes change nothing.
func (s *side) play(t *testing.T, step uint64) (string, answer) {
	w := &world{random: rand.New(rand.NewPCG(step, 0))}
	calls := slices.Concat(s.userCalls(w), s.listCalls(t), s.poolCalls(t.Context(), w), s.claimCalls(t.Context(), w), s.podCalls(t.Context(), w))
	chosen := oneOf(w, calls...)
	result, err := chosen.do()
	object, isObject := result.(client.Object)
	switch {
	case err != nil:
		return chosen.name, answer{Reason: apierrors.ReasonForError(err), State: "failed"}
	case !isObject:
		return chosen.name, answer{State: result}
	}
	k := keyOf(object).kind
	moved := !slices.Contains(s.versions[k], object.GetResourceVersion())
	if moved {
		s.versions[k] = append(s.versions[k], object.GetResourceVersion())
	}
	return chosen.name, answer{Moved: moved, State: essence(object)}
}

type call struct {
	name string
	do   func() (any, error)
}

// essence is what the controller reads of an object.
func essence(object client.Object) []any {
	switch object := object.(type) {
	case *v1.SeatPool:
		return []any{object.Generation, object.Status}
	case *v1.SeatClaim:
		return []any{object.Generation, object.Annotations, object.Spec.Seats, object.Status}
	case *corev1.Pod:
		return []any{object.Annotations, object.Spec.SchedulingGates, object.Status.Phase, object.Status.Reason, object.Status.Message, deniedCondition(object)}
	}
	return nil
}

// deniedCondition leaves out the condition that a real API server gives a gated pod.
func deniedCondition(pod *corev1.Pod) []corev1.PodCondition {
	return slices.DeleteFunc(slices.Clone(pod.Status.Conditions), func(c corev1.PodCondition) bool { return c.Type != v1.DeniedCondition })
}

// target names the latest version, an older one, or none.
func (s *side) target(w *world, object client.Object) controller.Target {
	versions := append([]string{"1", "1", "1"}, s.versions[keyOf(object).kind]...)
	last := len(versions) - 1
	version := oneOf(w, versions[last], versions[last], versions[last], versions[last], versions[last-1], versions[last-2], "", "0")
	return controller.Target{Namespace: named(object).GetNamespace(), Name: inPlay, Version: version}
}

func (s *side) userCalls(w *world) []call {
	pod := controlplane.NewPod("", "", map[string]string{v1.ManagedLabel: v1.ManagedValue})
	pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: v1.SchedulingGate}, {Name: volcanoGate}}[:oneOf(w, 1, 2)]
	object := named(oneOf[client.Object](w, pod, &v1.SeatPool{}, &v1.SeatClaim{Spec: v1.SeatClaimSpec{Pool: inPlay, Seats: 1}}))
	create := call{"create", func() (any, error) { return object, s.create(object) }}
	return []call{
		create, create, create,
		{"delete", func() (any, error) { return nil, s.delete(object) }},
		{"resize", func() (any, error) { return s.resize(w.seats()) }},
	}
}

// listCalls also check that a list's version is no older than any write so far.
func (s *side) listCalls(t *testing.T) []call {
	var listed []any
	finish := func(k client.Object, version string, err error) (any, error) {
		for _, written := range s.versions[keyOf(k).kind] {
			if order, _ := resourceversion.CompareResourceVersion(version, written); order < 0 {
				t.Errorf("a list at version %s came after a write at %s", version, written)
			}
		}
		return listed, err
	}
	return []call{
		{"ListClaims", func() (any, error) {
			version, err := s.ListClaims(t.Context(), func(claim *v1.SeatClaim) { listed = append(listed, essence(claim)) })
			return finish(&v1.SeatClaim{}, version, err)
		}},
		{"ListPods", func() (any, error) {
			version, err := s.ListPods(t.Context(), func(pod *corev1.Pod) { listed = append(listed, essence(pod)) })
			return finish(&corev1.Pod{}, version, err)
		}},
	}
}

func someConditions(w *world) []metav1.Condition {
	at := metav1.NewTime(time.Unix(1_800_000_000, w.random.Int64N(1e9)))
	return []metav1.Condition{{Type: v1.ConditionReady, Status: metav1.ConditionTrue, Reason: v1.ReasonGranted, LastTransitionTime: at}}
}

func someGrants(w *world) []v1.Grant {
	return oneOf(w, nil, []v1.Grant{{Pool: inPlay, Seats: 1}})
}

func someAnnotations(w *world) controller.Annotations {
	return controller.Annotations{v1.GrantAnnotation: oneOf(w, new("one"), new("two")), v1.WaitingAnnotation: oneOf(w, nil, new("why"))}
}

func (s *side) poolCalls(ctx context.Context, w *world) []call {
	status := &v1.SeatPoolStatus{Conditions: someConditions(w), Ledger: v1.Ledger{Stamp: oneOf(w, "one", "two"), Holds: []v1.Hold{}}}
	if grants := someGrants(w); grants != nil {
		status.Used = 1
		status.Ledger.Holds = []v1.Hold{{RequestRef: v1.RequestRef{Kind: v1.KindPod, Namespace: "cae", Name: "p1"}, UID: "uid", ResourceVersion: "7", Seats: grants}}
	}
	write := call{"WritePoolStatus", func() (any, error) { return s.WritePoolStatus(ctx, s.target(w, &v1.SeatPool{}), status) }}
	return []call{write, write}
}

func (s *side) claimCalls(ctx context.Context, w *world) []call {
	target := s.target(w, &v1.SeatClaim{})
	status := &v1.SeatClaimStatus{Phase: v1.PhaseGranted, Granted: someGrants(w), Conditions: someConditions(w)}
	status.Seats, status.Renewal = int32(len(status.Granted)), oneOf(w, nil, &v1.Renewal{ID: oneOf(w, "one", "two"), SeenAt: "2027-01-01"})
	write := call{"WriteClaimStatus", func() (any, error) { return s.WriteClaimStatus(ctx, target, status) }}
	calls := []call{write, write, {"BumpClaimVersion", func() (any, error) { return s.BumpClaimVersion(ctx, target, oneOf(w, "one", "two")) }}}
	if len(target.Version) > 0 && target.Version != "0" { // A delete has no way to say "any version".
		calls = append(calls, call{"DeleteClaim", func() (any, error) { return nil, s.DeleteClaim(ctx, target) }})
	}
	return calls
}

func (s *side) podCalls(ctx context.Context, w *world) []call {
	target := s.target(w, &corev1.Pod{})
	return []call{
		{"UngatePod", func() (any, error) { return s.UngatePod(ctx, target, someAnnotations(w)) }},
		{"AnnotatePod", func() (any, error) { return s.AnnotatePod(ctx, target, someAnnotations(w)) }},
		{"BumpPodVersion", func() (any, error) { return s.BumpPodVersion(ctx, target, oneOf(w, "one", "two")) }},
		{"FailPod", func() (any, error) {
			return s.FailPod(ctx, target, corev1.PodCondition{Type: v1.DeniedCondition, Status: corev1.ConditionTrue, Reason: v1.ReasonPoolExhausted, Message: "It is full."})
		}},
	}
}
