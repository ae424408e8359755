package scene

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

// RunLabel is the label that InRun groups pods by.
const RunLabel = "example.com/run"

// InRun makes a pod one of a group, and returns it.
func InRun(pod *corev1.Pod, run string) *corev1.Pod {
	pod.Labels[RunLabel] = run
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, v1.GroupByAnnotation, RunLabel)
	return pod
}

// Or gives a pod alternatives, and returns it.
func Or(pod *corev1.Pod, needs ...Need) *corev1.Pod {
	var choices []string
	for _, need := range needs {
		choices = append(choices, append(scheduler.Seats{{Pool: need.Pool, Seats: need.Seats}}, need.With...).String())
	}
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, v1.OrAnnotation, strings.Join(choices, "; "))
	return pod
}

// On makes a claim one of a machine's.
func (n Need) On(machine string) Need {
	n.Machine = machine
	return n.Leased("1h")
}

// RunsOn waits until a pod is granted, and checks which pool it is told that it got.
func (r Request) RunsOn(pool Pool) Request {
	r.s.t.Helper()
	if got := r.Granted().Pod().Annotations[v1.PoolsAnnotation]; got != pool.Name {
		r.s.t.Errorf("pod %s is told %q, want %s", r.Name, got, pool.Name)
	}
	return r
}
