package main

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
)

// twoManagers returns a world in which a claim holds the one seat of pool a, and pool b has a free one.
func twoManagers() *world {
	w := scripted(1)
	w.create(&v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: "b"}, Spec: v1.SeatPoolSpec{Seats: 1, PodsPerSeat: 1}})
	w.addClaim("holder", 1)
	w.startManager(0)
	w.startManager(1)
	w.runFor(3 * time.Second)
	return w
}

func (w *world) addMember(name string) {
	pod := w.plainPod(name, v1.PoolLabelPrefix+"a", "1")
	pod.Labels[v1.GroupLabel], pod.Annotations = "job", map[string]string{v1.OrAnnotation: "b=1"}
	w.create(pod)
}

func TestTwoManagersHoldOnePodOnDifferentChoices(t *testing.T) {
	w := twoManagers()
	watchOf[*v1.SeatClaim](w.managers[0]).stall(time.Second)
	watchOf[*v1.SeatPool](w.managers[1]).stall(time.Second)
	watchOf[*v1.SeatPool](w.managers[0]).stall(time.Second)
	w.deleteClaim()
	w.runFor(10 * time.Millisecond)
	w.refuse(refusal{name: "torn"}) // So that neither publishes before the other has chosen.
	w.addMember("torn")
	w.runFor(100 * time.Millisecond)
	w.refuse(refusal{})
	w.runFor(5 * time.Second)
	if rivals := w.checker.Counts().RivalChoices; rivals != 1 {
		t.Errorf("the pod was held on two choices %d times, want once", rivals)
	}
	w.mustEndWell(t, 2)
}

func TestANewPodJoinsTheEarlierChoiceOfASplitGroup(t *testing.T) {
	w := twoManagers()
	late := w.managers[1]
	watchOf[*v1.SeatPool](late).stall(2 * time.Second)
	watchOf[*corev1.Pod](late).stall(time.Second)
	w.addMember("job-2")
	w.runUntilPublishing(t)
	w.managers[0].dead = true
	w.holdUp()
	w.stall = stall{"a", w.now.Add(time.Second), 800 * time.Millisecond} // Or job-2 would join job-1 first.
	w.deleteClaim()
	w.addMember("job-1")
	pods := watchOf[*corev1.Pod](late)
	pods.relist(len(w.history))
	late.after(10*time.Millisecond, pods.pending[0].deliver) // It hears of both pods at once, before that publish lands.
	w.runFor(5 * time.Second)
	w.addMember("job-3")
	w.runFor(time.Second)
	if counts := w.checker.Counts(); counts.SplitGroups == 0 || counts.LaterChoices != 1 {
		t.Errorf("got %+v, want a split group with one pod on the later choice", counts)
	}
	w.mustEndWell(t, 4)
}
