package scheduler_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

// TestMain makes the property test the same on every run. -rapid.seed and -rapid.checks explore further.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// A Snapshot with a history skips what it has parked, and looks only at pools that changed. One that is
// built afresh has parked nothing. So a missed wakeup, or a total that has drifted, makes the two differ.
func TestHistoryMakesNoDifference(t *testing.T) {
	granted := 0
	rapid.Check(t, func(t *rapid.T) {
		l := life{newCluster(), t}
		l.furnish()
		for range l.count("instants", 10, 40) {
			l.happen()
			fresh := scheduler.NewSnapshot(l.now)
			for _, key := range rapid.Permutation(slices.Sorted(maps.Keys(l.inputs))).Draw(t, "order") {
				l.inputs[key](fresh)
			}
			want, _ := take(fresh, fresh.TakeChanged())
			got := l.takeAfterPostponing()
			if diff := cmp.Diff(l.describe(fresh, want), l.describe(l.Snapshot, got)); diff != "" {
				t.Fatalf("-afresh +with history:\n%s", diff)
			}
			l.publish(got)
			granted += len(got)
		}
	})
	if granted == 0 {
		t.Error("nothing was granted")
	}
}

func (l life) takeAfterPostponing() []*scheduler.Admission {
	changed := l.TakeChanged()
	if l.sometimes("postpone", 3) {
		for range l.Schedule(changed...) { // An admission that is not assumed is postponed.
		}
	}
	grants, _ := take(l.Snapshot, append(changed, l.TakeChanged()...))
	return grants
}

func (l life) describe(s *scheduler.Snapshot, grants []*scheduler.Admission) (lines []string) {
	admitted := map[v1.RequestRef]bool{}
	for _, g := range grants {
		admitted[g.Request.RequestRef] = true
		lines = append(lines, fmt.Sprint(g.Request.RequestRef, " gets ", g.Seats))
	}
	for _, ref := range l.requests() {
		if r := s.Request(ref); r.Asking && !admitted[ref] {
			reason := s.Why(r).Reason()
			if reason.Code == "" && !slices.ContainsFunc(grants, l.mayShareWith(ref)) {
				l.t.Fatalf("%s fits, and was not admitted", ref)
			}
			lines = append(lines, fmt.Sprint(ref, " waits: ", reason))
		}
	}
	for _, name := range s.PoolNames() {
		status := s.Status(name)
		lines = append(lines, fmt.Sprint(name, status.Used, status.Available, status.Waiting, status.Conditions[2].Message, s.Summarize(name).Allowances))
	}
	return lines
}

// mayShareWith matches a grant that a request may have to see published before it is decided.
func (l life) mayShareWith(ref v1.RequestRef) func(*scheduler.Admission) bool {
	sharedName := func(ref v1.RequestRef) string {
		if claim := l.claims[ref]; claim != nil {
			return claim.Spec.Machine
		}
		return l.pods[ref].Labels[v1.GroupLabel]
	}
	return func(g *scheduler.Admission) bool {
		return sharedName(ref) != "" && sharedName(ref) == sharedName(g.Request.RequestRef)
	}
}

// A life is a cluster that random things happen to. It has few names, so that they often meet.
type life struct {
	*cluster
	t *rapid.T
}

func pick[T any](l life, what string, choices ...T) T {
	return rapid.SampledFrom(choices).Draw(l.t, what)
}

func (l life) count(what string, least, most int32) int32 {
	return rapid.Int32Range(least, most).Draw(l.t, what)
}

func (l life) sometimes(what string, oneIn int) bool {
	return pick(l, what, append(make([]bool, oneIn-1), true)...)
}

func (l life) anyPool() string { return pick(l, "pool", "a", "b", "c") }

func (l life) anyOwner() scheduler.Owner {
	return scheduler.Owner{Namespace: pick(l, "namespace", "east", "west"), Subject: pick(l, "subject", "", "mesh", "solve")}
}

func (l life) furnish() {
	l.label("east")
	l.label("west")
	for _, name := range []string{"a", "b", "c"} {
		l.setPool(name, l.anySpec())
		l.report(name)
	}
}

func (l life) happen() {
	l.now = l.now.Add(pick(l, "time passes", time.Second, 0, time.Second, time.Minute, 13*time.Hour))
	l.SetTime(l.now)
	changes := []func(){
		l.askByPod, l.end, l.askByPod, l.askByClaim, l.askByPod, l.end, l.runOnClaim, l.askByPod, l.terminate, l.setClass,
		l.askAsBefore, l.askAsBefore, l.askForMachine, l.askForMachine,
		func() { l.setPool(l.anyPool(), l.anySpec()) },
		func() { l.report(l.anyPool()) },
		func() { l.label(l.anyOwner().Namespace) },
		func() { l.show("pool c", func(s *scheduler.Snapshot) { s.DeletePool("c") }) },
	}
	for range l.count("changes", 1, 4) {
		changes[l.count("change", 0, int32(len(changes)-1))]()
	}
}

func (l life) label(namespace string) {
	set := labels.Set{"site": pick(l, "site", "munich", "lyon")}
	l.show("namespace "+namespace, func(s *scheduler.Snapshot) { s.SetNamespace(namespace, set) })
}

func (l life) setClass() {
	class := scheduler.PriorityClass{Value: l.count("value", -1, 1), GlobalDefault: l.sometimes("default", 3)}
	l.show("class", func(s *scheduler.Snapshot) { s.SetPriorityClass("high", class) })
}

func (l life) report(pool string) {
	report := &v1.SeatReport{ObjectMeta: l.meta("", pool), Spec: v1.SeatReportSpec{
		ObservedAt: v1.NewInstant(l.now), Issued: pick[int32](l, "issued", 20, 5), Outside: l.count("outside", 0, 3),
	}}
	l.show("report "+pool, func(s *scheduler.Snapshot) { s.SetReport(report) })
}

func (l life) anySpec() v1.SeatPoolSpec {
	spec := v1.SeatPoolSpec{
		Seats: pick[int32](l, "seats", 6, 4, 10, 8, 2), PodsPerSeat: l.count("podsPerSeat", 1, 2),
		Queueing: pick(l, "queueing", v1.QueueingOrdered, v1.QueueingOrdered, v1.QueueingBackfill),
		CountBy:  pick(l, "countBy", v1.CountByRequest, v1.CountByMachine),
		Mode:     pick(l, "mode", append(slices.Repeat([]v1.Mode{v1.ModeEnforce}, 12), v1.ModeObserve, v1.ModePaused)...),
	}
	for _, who := range [][2]string{{"east", ""}, {"east", "mesh"}, {"west", "solve"}} {
		if l.sometimes("allowance", 4) {
			spec.Allowances = append(spec.Allowances, v1.Allowance{Namespace: who[0], Subject: who[1], Seats: l.count("seats", 1, 2)})
		}
	}
	for _, who := range [][2]string{{"*", ""}, {"*", "*"}, {"east", "mesh"}} {
		if l.sometimes("limit", 3) {
			spec.Limits = append(spec.Limits, v1.Limit{Namespace: who[0], Subject: who[1], Seats: l.count("seats", 2, 5)})
		}
	}
	if l.sometimes("add-on", 4) {
		spec.AddOns = []v1.AddOn{{Seats: l.count("seats", 1, 4), Starts: v1.NewInstant(l.now.Add(time.Minute)), Expires: v1.NewInstant(l.now.Add(time.Hour))}}
	}
	if l.sometimes("server", 5) {
		spec.Server = &v1.LicenseServer{Headroom: l.count("headroom", 0, 1), StaleAfter: "48h"}
	}
	if l.sometimes("selector", 8) {
		spec.NamespaceSelector = &v1.NamespaceSelector{MatchLabels: map[string]v1.LabelValue{"site": "munich"}}
	}
	return spec
}

func (l life) submit(pod *corev1.Pod) {
	pod.Spec.Priority = new(l.count("priority", 0, 1))
	if l.sometimes("standing", 5) {
		pod.OwnerReferences, pod.Spec.RestartPolicy = []metav1.OwnerReference{{Controller: new(true)}}, corev1.RestartPolicyAlways
	}
	if l.sometimes("fail", 12) {
		pod.Annotations[v1.WhenExhaustedAnnotation] = string(v1.WhenExhaustedFail)
	}
	if l.sometimes("gate lifted", 12) {
		pod.Spec.SchedulingGates = nil
	}
	l.setPod(pod)
}

func (l life) askByPod() {
	seats := map[string]int{}
	for range l.count("pools", 1, 2) {
		seats[l.anyPool()] = int(l.count("seats", 1, 3))
	}
	pod := l.newPod(l.anyOwner(), seats)
	if l.sometimes("alternatives", 3) {
		pod.Annotations[v1.OrAnnotation] = pick(l, "or", "a=2", "b=1", "c=3", "a=1,c=2", "b=2; c=1", "c=1; a=3; b=4")
	}
	if l.sometimes("group", 3) {
		pod.Labels[v1.GroupLabel] = pick(l, "group", "g1", "g2")
	}
	l.submit(pod)
}

// askAsBefore makes another pod from the template of one that exists.
func (l life) askAsBefore() {
	if refs := l.requests(); len(refs) > 0 {
		if model := l.pods[pick(l, "request", refs...)]; model != nil {
			pod := l.newPod(scheduler.Owner{Namespace: model.Namespace}, nil)
			pod.Labels, pod.Annotations = model.Labels, maps.Clone(model.Annotations)
			delete(pod.Annotations, v1.GrantAnnotation)
			l.submit(pod)
		}
	}
}

func (l life) runOnClaim() {
	pod := l.newPod(l.anyOwner(), nil)
	pod.Labels[v1.ClaimLabel] = pick(l, "claim", "c1", "c2")
	l.submit(pod)
}

func (l life) askByClaim() { l.setClaim(l.anyClaim("c1", "c2")) }

func (l life) askForMachine() {
	claim := l.anyClaim("m1", "m2", "m3", "m4", "c1")
	if claim.Spec.Machine == "" {
		claim.Spec.LeaseDuration, claim.Spec.Machine = "1m", pick(l, "machine", "ws1", "ws1", "ws2")
	}
	l.setClaim(claim)
}

// anyClaim makes a claim, or resizes the one of that name.
func (l life) anyClaim(names ...string) *v1.SeatClaim {
	owner, name := l.anyOwner(), pick(l, "claim", names...)
	claim := l.claims[v1.RequestRef{Kind: v1.KindClaim, Namespace: owner.Namespace, Name: name}].DeepCopy()
	if claim == nil {
		claim = &v1.SeatClaim{ObjectMeta: l.meta(owner.Namespace, name)}
		claim.Spec = v1.SeatClaimSpec{Pool: l.anyPool(), Subject: owner.Subject, PriorityClassName: pick(l, "class", "", "", "high")}
		if other := l.anyPool(); other != claim.Spec.Pool {
			claim.Spec.With = []v1.PoolSeats{{Pool: other, Seats: l.count("seats", 1, 3)}}
		}
	}
	claim.Spec.Seats = l.count("seats", 1, 4)
	return claim
}

func (l life) end() {
	if refs := l.requests(); len(refs) > 0 {
		l.remove(pick(l, "request", refs...))
	}
}

func (l life) terminate() {
	if refs := l.requests(); len(refs) > 0 {
		if pod := l.pods[pick(l, "request", refs...)].DeepCopy(); pod != nil {
			pod.DeletionTimestamp = &metav1.Time{Time: l.now}
			l.setPod(pod)
		}
	}
}
