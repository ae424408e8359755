package scheduler_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

// A cluster is some objects, and a Snapshot that is told of each change to them. Every admission is
// carried out at once.
type cluster struct {
	*scheduler.Snapshot
	now    time.Time
	serial int
	claims map[v1.RequestRef]*v1.SeatClaim
	pods   map[v1.RequestRef]*corev1.Pod
	// inputs show each object to a Snapshot.
	inputs map[string]func(*scheduler.Snapshot)
}

func newCluster() *cluster {
	now := time.Date(2027, time.January, 4, 9, 0, 0, 0, time.UTC)
	return &cluster{
		Snapshot: scheduler.NewSnapshot(now), now: now, inputs: map[string]func(*scheduler.Snapshot){},
		claims: map[v1.RequestRef]*v1.SeatClaim{}, pods: map[v1.RequestRef]*corev1.Pod{},
	}
}

func (c *cluster) show(key string, input func(*scheduler.Snapshot)) {
	c.inputs[key] = input
	input(c.Snapshot)
}

func (c *cluster) meta(namespace, name string) metav1.ObjectMeta {
	c.serial++
	return metav1.ObjectMeta{Namespace: namespace, Name: name, UID: types.UID(strconv.Itoa(c.serial)), CreationTimestamp: metav1.NewTime(c.now)}
}

func (c *cluster) setPool(name string, spec v1.SeatPoolSpec) {
	pool := &v1.SeatPool{ObjectMeta: c.meta("", name), Spec: spec}
	c.show("pool "+name, func(s *scheduler.Snapshot) { s.SetPool(pool) })
}

func (c *cluster) setClaim(claim *v1.SeatClaim) {
	ref := scheduler.FromClaim(claim).RequestRef
	c.claims[ref] = claim
	c.show(ref.String(), func(s *scheduler.Snapshot) { s.SetRequest(scheduler.FromClaim(claim)) })
}

func (c *cluster) setPod(pod *corev1.Pod) {
	ref := v1.RequestRef{Kind: v1.KindPod, Namespace: pod.Namespace, Name: pod.Name}
	c.pods[ref] = pod
	c.show(ref.String(), func(s *scheduler.Snapshot) { s.SetRequest(scheduler.FromPod(pod)) })
}

func (c *cluster) remove(ref v1.RequestRef) {
	delete(c.claims, ref)
	delete(c.pods, ref)
	delete(c.inputs, ref.String())
	c.DeleteRequest(ref)
}

// newPod returns a gated pod that is later in the queue than all before it.
func (c *cluster) newPod(owner scheduler.Owner, seats map[string]int) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: c.meta(owner.Namespace, "pod-"+strconv.Itoa(c.serial))}
	pod.Labels, pod.Annotations = map[string]string{}, map[string]string{v1.SubjectAnnotation: owner.Subject}
	for pool, count := range seats {
		pod.Labels[v1.PoolLabelPrefix+pool] = strconv.Itoa(count)
	}
	pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: v1.SchedulingGate}}
	return pod
}

// take takes every outcome on some pools.
func take(s *scheduler.Snapshot, pools []string) (grants []*scheduler.Admission, waits []scheduler.Outcome) {
	for outcome := range s.Schedule(pools...) {
		if outcome.Admission == nil {
			waits = append(waits, outcome)
			continue
		}
		s.Assume(outcome.Admission)
		grants = append(grants, outcome.Admission)
	}
	return grants, waits
}

func (c *cluster) publish(grants []*scheduler.Admission) {
	for _, g := range grants {
		if claim := c.claims[g.Request.RequestRef].DeepCopy(); claim != nil {
			claim.Status.Granted = g.Seats
			claim.Status.Conditions = []metav1.Condition{{Type: v1.ConditionReady, LastTransitionTime: metav1.NewTime(c.now)}}
			c.setClaim(claim)
		} else {
			pod := c.pods[g.Request.RequestRef].DeepCopy()
			mark, _ := json.Marshal(v1.Mark{Seats: scheduler.SeatsOf(g.Seats), Subject: g.Subject}) // It always encodes.
			pod.Spec.SchedulingGates, pod.Annotations[v1.GrantAnnotation] = nil, string(mark)
			c.setPod(pod)
		}
		c.Forget(g)
	}
}

// settle grants all that can be, and returns the requests that were granted.
func (c *cluster) settle() (granted []v1.RequestRef) {
	for changed := c.TakeChanged(); len(changed) > 0; changed = c.TakeChanged() {
		grants, _ := take(c.Snapshot, changed)
		c.publish(grants)
		for _, g := range grants {
			granted = append(granted, g.Request.RequestRef)
		}
	}
	return granted
}

func (c *cluster) requests() []v1.RequestRef {
	refs := slices.AppendSeq(slices.Collect(maps.Keys(c.claims)), maps.Keys(c.pods))
	slices.SortFunc(refs, func(a, b v1.RequestRef) int { return scheduler.QueueOrder(c.Request(a), c.Request(b)) })
	return refs
}
