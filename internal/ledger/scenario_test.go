package ledger_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/datadriven"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

// TestScenarios plays each file of testdata/. A block is one instant: some changes, then "----", then
// what the ledger has made of them. Objects that look as they did before are left out.
//
//	do [at=TIME | after=DURATION] [in-flight] [why]
//
// The clock moves a second unless at or after says otherwise. in-flight leaves grants committed and
// not yet published. why adds the messages. The changes are:
//
//	pool NAME {spec}        claim NS/NAME {spec}     pod NS/NAME {seats, claim, subject, ...}
//	report NAME {spec}      namespace NAME {labels}  class NAME {value, globalDefault}
//	delete pool|claim|pod NAME                       renew NS/NAME
//	succeed NS/NAME         fail NS/NAME             terminate NS/NAME
//	ungate NS/NAME
//
// A spec replaces the one before it. "go test -rewrite" writes the results.
func TestScenarios(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		w := newWorld(t)
		datadriven.RunTest(t, path, func(t *testing.T, d *datadriven.TestData) string {
			before := w.state()
			w.now = instantOf(t, d, w.now)
			w.apply(slices.Collect(strings.Lines(d.Input)))
			w.settle(d.HasArg("in-flight"))
			return difference(before, w.state(), d.HasArg("why"))
		})
	})
}

func instantOf(t *testing.T, d *datadriven.TestData, now time.Time) time.Time {
	t.Helper()
	var at, after string
	if d.MaybeScanArgs(t, "at", &at) {
		instant, ok := v1.Instant(at).Time()
		if !ok || instant.Before(now) {
			d.Fatalf(t, "%q is not a time still to come", at)
		}
		return instant
	}
	d.MaybeScanArgs(t, "after", &after)
	step, err := time.ParseDuration(cmp.Or(after, "1s"))
	if err != nil {
		d.Fatalf(t, "%v", err)
	}
	return now.Add(step)
}

// apply makes some changes. New pods are seen a second early, so one that waits is told why at once.
func (w *world) apply(lines []string) {
	for _, line := range lines {
		if strings.HasPrefix(line, "pod ") {
			w.ledger.SetTime(w.now.Add(-time.Second)) // Only then: a clock that goes back wakes every pool.
			w.change(strings.TrimSpace(line))
		}
	}
	w.ledger.SetTime(w.now)
	for _, line := range lines {
		if !strings.HasPrefix(line, "pod ") {
			w.change(strings.TrimSpace(line))
		}
	}
}

func (w *world) change(line string) {
	head, spec, _ := strings.Cut(line, " {")
	words := strings.Fields(head)
	verb, target := strings.Join(words[:len(words)-1], " "), words[len(words)-1]
	namespace, name, _ := strings.Cut(target, "/")
	change, known := map[string]func(){
		"pool":         func() { w.setPool(target, parse[v1.SeatPoolSpec](w, spec)) },
		"claim":        func() { w.setClaim(namespace, name, parse[v1.SeatClaimSpec](w, spec)) },
		"pod":          func() { w.setPod(namespace, name, parse[podSpec](w, spec)) },
		"report":       func() { w.setReport(target, parse[v1.SeatReportSpec](w, spec)) },
		"namespace":    func() { w.ledger.SetNamespace(target, parse[labels.Set](w, spec)) },
		"class":        func() { w.ledger.SetPriorityClass(target, parse[scheduler.PriorityClass](w, spec)) },
		"delete pool":  func() { w.deletePool(target) },
		"delete claim": func() { w.deleteRequest(v1.KindClaim, namespace, name) },
		"delete pod":   func() { w.deleteRequest(v1.KindPod, namespace, name) },
		"succeed":      func() { w.endPod(namespace, name, corev1.PodSucceeded) },
		"fail":         func() { w.endPod(namespace, name, corev1.PodFailed) },
		"terminate": func() {
			w.editPod(namespace, name, func(pod *corev1.Pod) { pod.DeletionTimestamp = &metav1.Time{Time: w.now} })
		},
		"ungate": func() {
			w.editPod(namespace, name, func(pod *corev1.Pod) { pod.Spec.SchedulingGates = nil })
		},
		"renew": func() {
			w.editClaim(namespace, name, func(claim *v1.SeatClaim) {
				claim.Annotations = map[string]string{v1.RenewedAtAnnotation: claim.ResourceVersion}
			})
		},
	}[verb]
	if !known {
		w.t.Fatalf("unknown change: %s", line)
	}
	change()
}

func parse[T any](w *world, afterBrace string) (value T) {
	if err := yaml.UnmarshalStrict([]byte("{"+afterBrace), &value); err != nil {
		w.t.Fatalf("{%s: %v", afterBrace, err)
	}
	return value
}

// A look is how an object appears to a user.
type look struct{ summary, messages string }

func (w *world) state() map[string]look {
	state := map[string]look{}
	for name, pool := range w.pools {
		state["pool "+name] = lookOfPool(&pool.Status)
	}
	for key, claim := range w.claims {
		state["claim "+key] = lookOfClaim(&claim.Status)
	}
	for key, pod := range w.pods {
		state["pod "+key] = lookOfPod(pod)
	}
	return state
}

func (w *world) describe() string { return difference(nil, w.state(), false) }

func difference(before, after map[string]look, why bool) string {
	var out strings.Builder
	for _, name := range sortedKeys(before) {
		if _, there := after[name]; !there {
			fmt.Fprintf(&out, "%s: gone\n", name)
		}
	}
	for _, name := range sortedKeys(after) {
		if now := after[name]; now != before[name] {
			fmt.Fprintf(&out, "%s: %s\n", name, now.summary)
			if why {
				out.WriteString(now.messages)
			}
		}
	}
	return cmp.Or(out.String(), "no change")
}

func lookOfPool(status *v1.SeatPoolStatus) (l look) {
	l.summary = fmt.Sprintf("%d of %d used, %d available, %d waiting", status.Used, status.Capacity, status.Available, status.Waiting)
	if status.Outside > 0 {
		l.summary += fmt.Sprintf(", %d outside", status.Outside)
	}
	for _, hold := range status.Ledger.Holds {
		l.summary += ", hold for " + keyOf(hold.Namespace, hold.Name)
	}
	for _, c := range status.Conditions {
		if c.Reason != v1.ReasonServing && (c.Type == v1.ConditionReady || c.Status == metav1.ConditionTrue) {
			l.summary += fmt.Sprintf("; %s=%s %s", c.Type, c.Status, c.Reason)
			l.messages += "    " + c.Message + "\n"
		}
	}
	return l
}

func lookOfClaim(status *v1.SeatClaimStatus) (l look) {
	l.summary = string(status.Phase)
	for _, grant := range status.Granted {
		l.summary += fmt.Sprintf(" %s=%d", grant.Pool, grant.Seats)
		if grant.Machine != "" {
			l.summary += " on " + grant.Machine
		}
		if grant.FromAllowance > 0 {
			l.summary += fmt.Sprintf(" (%d from allowance)", grant.FromAllowance)
		}
	}
	if ready := meta.FindStatusCondition(status.Conditions, v1.ConditionReady); ready != nil && ready.Status != metav1.ConditionTrue {
		l.summary += ", " + ready.Reason
		l.messages = "    " + ready.Message + "\n"
	}
	if meta.IsStatusConditionTrue(status.Conditions, v1.ConditionStalled) {
		l.summary += ", Stalled"
	}
	return l
}

func lookOfPod(pod *corev1.Pod) (l look) {
	l.summary = cmp.Or(string(pod.Status.Phase), "gated")
	if len(pod.Spec.SchedulingGates) == 0 && pod.Status.Phase == "" {
		var mark v1.Mark
		_ = json.Unmarshal([]byte(pod.Annotations[v1.GrantAnnotation]), &mark) // No mark reads as no seats.
		l.summary = "running with " + scheduler.Seats(mark.Seats).String()
		if pod.Labels[v1.GroupLabel] != "" && !mark.At.IsZero() {
			l.summary += " since " + mark.At.UTC().Format(time.TimeOnly)
		}
	}
	if server := pod.Annotations[v1.ServerAnnotation]; server != "" {
		l.summary += " from " + server
	}
	if pod.DeletionTimestamp != nil {
		l.summary += ", terminating"
	}
	if reason, message, told := strings.Cut(pod.Annotations[v1.WaitingAnnotation], ": "); told {
		l.summary += ", " + reason
		l.messages = "    " + message + "\n"
	}
	return l
}
