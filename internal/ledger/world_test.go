package ledger_test

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/ledger"
)

// A world is a cluster in memory with a perfect controller: its Ledger sees every change at once, and
// no write fails. Requests are keyed by "namespace/name".
type world struct {
	t       *testing.T
	now     time.Time
	version int

	pools  map[string]*v1.SeatPool
	claims map[string]*v1.SeatClaim
	pods   map[string]*corev1.Pod

	ledger *ledger.Ledger
	// heldBack are the publishes that are still in flight.
	heldBack []ledger.Write
}

func newWorld(t *testing.T) *world {
	now := time.Date(2027, time.January, 4, 9, 0, 0, 0, time.UTC)
	return &world{
		t: t, now: now, ledger: ledger.New(now, rand.New(rand.NewPCG(1, 1)).Uint64),
		pools: map[string]*v1.SeatPool{}, claims: map[string]*v1.SeatClaim{}, pods: map[string]*corev1.Pod{},
	}
}

func keyOf(namespace, name string) string { return namespace + "/" + name }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// store gives an object its next version, and its identity if it is new.
func (w *world) store(object *metav1.ObjectMeta) {
	w.version++
	object.ResourceVersion = strconv.Itoa(w.version)
	if object.UID == "" {
		object.UID, object.CreationTimestamp = types.UID("uid-"+object.ResourceVersion), metav1.NewTime(w.now)
	}
}

// edited returns a changed copy of an object, or of an empty one, since the Ledger keeps the original.
func edited[T any, P interface {
	*T
	DeepCopy() *T
}](old P, change func(P)) P {
	fresh := P(cmp.Or(old.DeepCopy(), new(T)))
	change(fresh)
	return fresh
}

func (w *world) editPool(name string, change func(*v1.SeatPool)) {
	pool := edited(w.pools[name], change)
	pool.Name = name
	w.store(&pool.ObjectMeta)
	w.pools[name] = pool
	w.ledger.SetPool(pool)
}

func (w *world) editClaim(namespace, name string, change func(*v1.SeatClaim)) {
	claim := edited(w.claims[keyOf(namespace, name)], change)
	claim.Namespace, claim.Name = namespace, name
	w.store(&claim.ObjectMeta)
	w.claims[keyOf(namespace, name)] = claim
	w.ledger.SetRequest(ledger.FromClaim(claim))
}

func (w *world) editPod(namespace, name string, change func(*corev1.Pod)) {
	pod := edited(w.pods[keyOf(namespace, name)], change)
	pod.Namespace, pod.Name = namespace, name
	w.store(&pod.ObjectMeta)
	w.pods[keyOf(namespace, name)] = pod
	w.ledger.SetRequest(ledger.FromPod(pod))
}

// setPool applies a spec, with the API server's defaults.
func (w *world) setPool(name string, spec v1.SeatPoolSpec) {
	spec.Mode, spec.Queueing = cmp.Or(spec.Mode, v1.ModeEnforce), cmp.Or(spec.Queueing, v1.QueueingOrdered)
	spec.PodsPerSeat = cmp.Or(spec.PodsPerSeat, 1)
	if spec.Server != nil {
		spec.Server.StaleAfter = cmp.Or(spec.Server.StaleAfter, "5m")
	}
	w.editPool(name, func(pool *v1.SeatPool) { pool.Spec, pool.Generation = spec, pool.Generation+1 })
}

// setClaim applies a spec, with the API server's defaults.
func (w *world) setClaim(namespace, name string, spec v1.SeatClaimSpec) {
	spec.Seats = cmp.Or(spec.Seats, 1)
	w.editClaim(namespace, name, func(claim *v1.SeatClaim) {
		claim.Spec, claim.Generation = spec, claim.Generation+1
		claim.Status.Phase = cmp.Or(claim.Status.Phase, v1.PhasePending)
	})
}

// podSpec is what a test says of a pod.
type podSpec struct {
	Seats     map[string]int32 `json:"seats"`
	Claim     string           `json:"claim"`
	Subject   string           `json:"subject"`
	Group     string           `json:"group"`
	Or        string           `json:"or"`
	Priority  int32            `json:"priority"`
	Fail      bool             `json:"fail"`
	OtherGate bool             `json:"otherGate"`
	// Deployment makes it the pod of one, which is a standing holder.
	Deployment bool `json:"deployment"`
}

// setPod makes a pod as admission leaves it.
func (w *world) setPod(namespace, name string, spec podSpec) {
	w.editPod(namespace, name, func(pod *corev1.Pod) {
		pod.Labels, pod.Annotations = map[string]string{}, map[string]string{v1.SubjectAnnotation: spec.Subject}
		pod.Spec = corev1.PodSpec{Priority: &spec.Priority, SchedulingGates: []corev1.PodSchedulingGate{{Name: v1.SchedulingGate}}}
		for pool, seats := range spec.Seats {
			pod.Labels[v1.PoolLabelPrefix+pool] = strconv.Itoa(int(seats))
		}
		if spec.Claim != "" {
			pod.Labels[v1.ClaimLabel] = spec.Claim
		}
		if spec.Group != "" {
			pod.Labels[v1.GroupLabel] = spec.Group
		}
		if spec.Or != "" {
			pod.Annotations[v1.OrAnnotation] = spec.Or
		}
		if spec.Fail {
			pod.Annotations[v1.WhenExhaustedAnnotation] = string(v1.WhenExhaustedFail)
		}
		if spec.Deployment {
			pod.OwnerReferences = []metav1.OwnerReference{{Kind: "ReplicaSet", Controller: new(true)}}
			pod.Spec.RestartPolicy = corev1.RestartPolicyAlways
		}
		if spec.OtherGate {
			pod.Spec.SchedulingGates = append(pod.Spec.SchedulingGates, corev1.PodSchedulingGate{Name: "example.com/quota"})
		}
	})
}

func (w *world) endPod(namespace, name string, phase corev1.PodPhase) {
	w.editPod(namespace, name, func(pod *corev1.Pod) { pod.Status.Phase = phase })
}

// setReport applies a report that was taken now.
func (w *world) setReport(name string, spec v1.SeatReportSpec) {
	spec.ObservedAt = v1.NewInstant(w.now)
	w.ledger.SetReport(&v1.SeatReport{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec})
}

func (w *world) deletePool(name string) {
	delete(w.pools, name)
	w.ledger.DeletePool(name)
}

func (w *world) deleteRequest(kind v1.RequestKind, namespace, name string) {
	if kind == v1.KindPod {
		delete(w.pods, keyOf(namespace, name))
	} else {
		delete(w.claims, keyOf(namespace, name))
	}
	w.ledger.DeleteRequest(v1.RequestRef{Kind: kind, Namespace: namespace, Name: name})
}
