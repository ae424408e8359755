package checker_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/checker"
)

// Every history has the pool solver, and some have tokens too.
const solver, tokens = "solver", "tokens"

// A history plays the store, users and a manager, a second a write.
type history struct {
	checker *checker.Checker
	now     time.Time
	lag     time.Duration
	slow    []string
	version int
	pools   map[string]*v1.SeatPool
	broken  []checker.Rule
}

var start = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

func after(d time.Duration) v1.Instant { return v1.NewInstant(start.Add(d)) }

func newHistory(spec v1.SeatPoolSpec) *history {
	h := &history{checker: checker.New(0), now: start, pools: map[string]*v1.SeatPool{}}
	h.addPool(solver, spec)
	return h
}

func (h *history) addPool(name string, spec v1.SeatPoolSpec) {
	h.pools[name] = &v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: spec, Status: v1.SeatPoolStatus{Ledger: v1.Ledger{Stamp: "stamp"}}}
	h.write(h.pools[name])
}

func (h *history) note(violations []checker.Violation) {
	for _, violation := range violations {
		if !slices.Contains(h.broken, violation.Rule) {
			h.broken = append(h.broken, violation.Rule)
		}
	}
}

func (h *history) observe(event checker.Event) {
	h.version++
	h.now = h.now.Add(time.Second)
	if !event.Deleted {
		event.Object.SetResourceVersion(strconv.Itoa(h.version))
	}
	event.At, event.Lag, event.SlowPools = h.now, h.lag, h.slow
	h.note(h.checker.Observe(event))
}

func (h *history) write(object metav1.Object) { h.observe(checker.Event{Object: object}) }
func (h *history) delete(object metav1.Object) {
	h.observe(checker.Event{Object: object, Deleted: true})
}

func (h *history) editPool(name string, change func(*v1.SeatPool)) {
	h.pools[name] = h.pools[name].DeepCopy()
	change(h.pools[name])
	h.write(h.pools[name])
}

func (h *history) edit(change func(*v1.SeatPool)) { h.editPool(solver, change) }

func (h *history) resize(seats int32) { h.edit(func(pool *v1.SeatPool) { pool.Spec.Seats = seats }) }

func (h *history) report(issued, outside int32) { h.reportAt(h.now, issued, outside) }

func (h *history) reportAt(observed time.Time, issued, outside int32) {
	h.write(&v1.SeatReport{
		ObjectMeta: metav1.ObjectMeta{Name: solver},
		Spec:       v1.SeatReportSpec{ObservedAt: v1.NewInstant(observed), Issued: issued, Outside: outside},
	})
}

func (h *history) addClass(name string, value int32, globalDefault bool) {
	h.write(&schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: name}, Value: value, GlobalDefault: globalDefault})
}

func (h *history) ask(namespace, subject string, seats int32, options ...func(*v1.SeatClaim)) *v1.SeatClaim {
	claim := &v1.SeatClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "claim-" + strconv.Itoa(h.version), CreationTimestamp: metav1.NewTime(h.now)},
		Spec:       v1.SeatClaimSpec{Pool: solver, Seats: seats, Subject: subject},
	}
	for _, option := range options {
		option(claim)
	}
	h.write(claim)
	return claim
}

func plain(*v1.SeatClaim)            {}
func failFast(claim *v1.SeatClaim)   { claim.Spec.WhenExhausted = v1.WhenExhaustedFail }
func leased(claim *v1.SeatClaim)     { claim.Spec.LeaseDuration = "1m" }
func onlyTokens(claim *v1.SeatClaim) { claim.Spec.Pool = tokens }

func withTokens(seats int32) func(*v1.SeatClaim) {
	return func(claim *v1.SeatClaim) { claim.Spec.With = []v1.PoolSeats{{Pool: tokens, Seats: seats}} }
}

func ofClass(name string) func(*v1.SeatClaim) {
	return func(claim *v1.SeatClaim) { claim.Spec.PriorityClassName = name }
}

// named also gives claims one creation time, so that their names decide.
func named(name string) func(*v1.SeatClaim) {
	return func(claim *v1.SeatClaim) { claim.Name, claim.CreationTimestamp = name, metav1.NewTime(start) }
}

func asked(claim *v1.SeatClaim) []v1.PoolSeats {
	return append([]v1.PoolSeats{{Pool: claim.Spec.Pool, Seats: claim.Spec.Seats}}, claim.Spec.With...)
}

func grants(seats []v1.PoolSeats) (list []v1.Grant) {
	for _, entry := range seats {
		list = append(list, v1.Grant{Pool: entry.Pool, Seats: entry.Seats})
	}
	return list
}

func (h *history) hold(kind v1.RequestKind, request metav1.Object, seats []v1.PoolSeats) {
	h.holdGrants(kind, request, grants(seats))
}

func (h *history) holdGrants(kind v1.RequestKind, request metav1.Object, seats []v1.Grant) {
	hold := v1.Hold{
		RequestRef:      v1.RequestRef{Kind: kind, Namespace: request.GetNamespace(), Name: request.GetName()},
		ResourceVersion: request.GetResourceVersion(), Seats: seats,
	}
	for _, entry := range seats {
		h.editPool(entry.Pool, func(pool *v1.SeatPool) { pool.Status.Ledger.Holds = append(pool.Status.Ledger.Holds, hold) })
	}
}

func (h *history) commit(claim *v1.SeatClaim) { h.hold(v1.KindClaim, claim, asked(claim)) }

func (h *history) editClaim(claim *v1.SeatClaim, change func(*v1.SeatClaim)) *v1.SeatClaim {
	claim = claim.DeepCopy()
	change(claim)
	h.write(claim)
	return claim
}

func (h *history) answer(claim *v1.SeatClaim, phase v1.ClaimPhase, seats ...v1.PoolSeats) *v1.SeatClaim {
	return h.editClaim(claim, func(claim *v1.SeatClaim) {
		claim.Status = v1.SeatClaimStatus{Phase: phase, Granted: grants(seats), Conditions: h.ready(phase == v1.PhaseGranted)}
	})
}

func (h *history) ready(is bool) []metav1.Condition {
	status := either(is, metav1.ConditionFalse, metav1.ConditionTrue)
	return []metav1.Condition{{Type: v1.ConditionReady, Status: status, LastTransitionTime: metav1.NewTime(h.now)}}
}

func (h *history) publish(claim *v1.SeatClaim) *v1.SeatClaim {
	return h.answer(claim, v1.PhaseGranted, asked(claim)...)
}

func (h *history) serve(claim *v1.SeatClaim) *v1.SeatClaim {
	h.commit(claim)
	return h.publish(claim)
}

func (h *history) grant(namespace, subject string, seats int32, options ...func(*v1.SeatClaim)) *v1.SeatClaim {
	return h.serve(h.ask(namespace, subject, seats, options...))
}

func (h *history) scale(claim *v1.SeatClaim, seats int32) *v1.SeatClaim {
	return h.editClaim(claim, func(claim *v1.SeatClaim) { claim.Spec.Seats = seats })
}

func (h *history) gatedPod(label, value string, options ...func(*corev1.Pod)) *corev1.Pod {
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "cae", Name: "pod-" + strconv.Itoa(h.version), CreationTimestamp: metav1.NewTime(h.now),
			Labels: map[string]string{label: value}, Annotations: map[string]string{},
		},
		Spec: corev1.PodSpec{SchedulingGates: []corev1.PodSchedulingGate{{Name: v1.SchedulingGate}}},
	}
	for _, option := range options {
		option(pod)
	}
	h.write(pod)
	return pod
}

func ofJob(*corev1.Pod) {}

func ofDeployment(pod *corev1.Pod) {
	pod.OwnerReferences, pod.Spec.RestartPolicy = []metav1.OwnerReference{{Controller: new(true)}}, corev1.RestartPolicyAlways
}

func poolList(seats []v1.PoolSeats) string {
	var pools []string
	for _, entry := range seats {
		pools = append(pools, entry.Pool)
	}
	return strings.Join(pools, ",")
}

func listing(seats []v1.PoolSeats) func(*corev1.Pod) {
	return func(pod *corev1.Pod) { pod.Annotations[v1.ClaimPoolsAnnotation] = poolList(seats) }
}

func ofSolver(seats int32) v1.PoolSeats { return v1.PoolSeats{Pool: solver, Seats: seats} }
func ofTokens(seats int32) v1.PoolSeats { return v1.PoolSeats{Pool: tokens, Seats: seats} }

// mark lets a pod through, or changes the mark of one that runs.
func (h *history) mark(pod *corev1.Pod, seats ...v1.PoolSeats) *corev1.Pod {
	pod = pod.DeepCopy()
	ungate(pod, v1.Mark{Seats: seats})
	h.write(pod)
	return pod
}

func ungate(pod *corev1.Pod, mark v1.Mark) {
	text, _ := json.Marshal(mark)
	pod.Annotations[v1.GrantAnnotation], pod.Annotations[v1.PoolsAnnotation] = string(text), poolList(mark.Seats)
	pod.Spec.SchedulingGates = slices.DeleteFunc(pod.Spec.SchedulingGates, func(gate corev1.PodSchedulingGate) bool { return gate.Name == v1.SchedulingGate })
}

func (h *history) start(pod *corev1.Pod, seats ...v1.PoolSeats) *corev1.Pod {
	h.hold(v1.KindPod, pod, seats)
	return h.mark(pod, seats...)
}

func (h *history) run(seats int32, options ...func(*corev1.Pod)) *corev1.Pod {
	return h.start(h.gatedPod(v1.PoolLabelPrefix+solver, strconv.Itoa(int(seats)), options...), ofSolver(seats))
}

func (h *history) podOn(claim *v1.SeatClaim, options ...func(*corev1.Pod)) *corev1.Pod {
	return h.gatedPod(v1.ClaimLabel, claim.Name, append(options, listing(asked(claim)))...)
}

func (h *history) runOn(claim *v1.SeatClaim, options ...func(*corev1.Pod)) *corev1.Pod {
	return h.start(h.podOn(claim, options...), asked(claim)...)
}

func (h *history) lift(pod *corev1.Pod, byHand bool) *corev1.Pod {
	pod = pod.DeepCopy()
	pod.Spec.SchedulingGates = nil
	h.observe(checker.Event{Object: pod, ByHand: byHand})
	return pod
}

// rest writes statuses with no holds, and checks the store at rest. The counts are each pool's used
// and waiting in turn.
func (h *history) rest(counts ...int64) {
	for i, name := range slices.Sorted(maps.Keys(h.pools)) {
		h.editPool(name, func(pool *v1.SeatPool) {
			capacity, used := int64(pool.Spec.Seats), counts[2*i]
			pool.Status = v1.SeatPoolStatus{Capacity: capacity, Used: used, Available: max(0, capacity-used), Waiting: counts[2*i+1], Conditions: h.ready(true)}
		})
	}
	h.note(h.checker.AtRest(h.now))
}
