package plugin_test

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/genericiooptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
)

func TestStatusAndWhyShowHoldersAndTheQueueInOrder(t *testing.T) {
	s := newSite(t, v1.SeatPoolSpec{
		Seats:      8,
		AddOns:     []v1.AddOn{{Name: "po-1", Seats: 2, Expires: "2999-01-01"}, {Name: "past", Seats: 9, Expires: "2001-01-01"}},
		Allowances: []v1.Allowance{{Namespace: "lab", Seats: 1}},
	})
	s.create(s.pod("big", 5), s.claim("desk", v1.SeatClaimSpec{Subject: "ana\x1b[2J\n"}))
	s.reaches(counts{running: 1, used: 6, available: 4})
	s.create(s.pod("a-large", 6), s.pod("b-small", 1), s.pod("c-huge", 11))
	s.reaches(counts{running: 1, used: 6, available: 4, waiting: 3})

	s.shows("status", "$ [############........] 10 6 0 0 4 3")
	out := s.shows("status "+s.name, "Pod $/big 5", `SeatClaim $/desk 1 ana\x1b[2J\n`,
		"1 Pod $/a-large 6", "PoolExhausted 2 Pod $/b-small 1", "Queued 3 Pod $/c-huge 11", "ExceedsCapacity", "lab - 1 0", "po-1 2 2999-01-01")
	if strings.Contains(out, "\x1b") || strings.Contains(out, "past") {
		t.Errorf("an escape or a past add-on is in:\n%q", out)
	}
	s.shows("status --limit 1 "+s.name, "Pod $/big", "and 1 more", "a-large", "and 2 more")
	s.shows("status -o yaml "+s.name, "available: 4", "name: big", "name: b-small", "place: 2")
	s.shows("why b-small", "Pod $/b-small waits for $=1.", "Queued:", "needs a higher priority", "number 2 in the queue", "HOLDER", "Pod $/big 5")
	s.shows("why -o json pod a-large", `"reason": "PoolExhausted"`, `"places": { "$": 1 }`)
	s.shows("why seatclaim.seatgate.dev/desk", "SeatClaim $/desk holds $=1. Granted:")
	s.shows("__complete status "+s.name, "$ :4")
	s.fails(`no SeatPool "absent"`, "", "status", "absent")
	s.fails(`has no pod, claim, job`, "", "why", "absent")
	s.fails(`the type "node" must be`, "", "why", "node/a")
}

func TestIdleHoldersKeepTheirSeatsAndArePointedAt(t *testing.T) {
	s := newSite(t, v1.SeatPoolSpec{Seats: 2})
	homeless, stuck := s.pod("homeless", 1), s.pod("stuck", 1)
	homeless.Spec.NodeSelector = map[string]string{"no": "such-node"}
	stuck.Annotations = map[string]string{controlplane.StopTimeAnnotation: "1h"}
	s.create(homeless, stuck)
	s.reaches(counts{running: 1, used: 2})
	s.must(plane.Client.Delete(t.Context(), stuck, client.GracePeriodSeconds(1)))
	s.create(s.pod("next", 1))

	idle := []string{"Pod $/homeless is idle: cannot be scheduled", "Pod $/stuck is idle: stuck terminating on node stand-in"}
	s.shows("status --limit 0", idle...)
	s.shows("why next", append([]string{"PoolExhausted"}, idle...)...)
	s.shows("why homeless", "holds $=1.", "It is idle: cannot be scheduled")
	s.reaches(counts{running: 1, used: 2, waiting: 1})

	s.must(plane.Client.Delete(t.Context(), stuck, client.GracePeriodSeconds(0)))
	s.shows("why next", "Pod $/next holds $=1.")
}

func TestWhyTakesWorkloadsAndPodsInEveryState(t *testing.T) {
	s := newSite(t, v1.SeatPoolSpec{Seats: 1})
	pod := s.pod("", 1)
	s.create(&batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "batch"},
		Spec:       batchv1.JobSpec{Parallelism: new(int32(2)), Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels}, Spec: pod.Spec}},
	})
	s.shows("why job/batch", "waits for $=1. PoolExhausted", "holds $=1. Granted")

	onClaim := map[string]string{v1.ClaimLabel: "team"}
	s.create(&appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: "web"},
		Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: onClaim},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: onClaim}, Spec: corev1.PodSpec{Containers: pod.Spec.Containers}},
		},
	})
	s.shows("why web", "waits to run on claim team. ClaimNotFound")
	s.create(s.claim("team", v1.SeatClaimSpec{}))
	s.shows("why deploy/web", "ClaimNotGranted", "SeatClaim $/team waits for $=1. PoolExhausted", "number 2 in the queue")

	gated := s.pod("gated", 1)
	gated.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/quota"}}
	s.create(gated, controlplane.NewPod(s.name, "plain", nil), s.claim("hasty", v1.SeatClaimSpec{WhenExhausted: v1.WhenExhaustedFail}),
		controlplane.NewPod(s.name, "lost", map[string]string{v1.PoolLabelPrefix + s.name + "-typo": "1"}))
	s.shows("why gated", "OtherGates", "example.com/quota")
	s.shows("why plain", "NotLicensed")
	s.shows("why hasty", "will never be granted. Make a new claim to ask again. PoolExhausted")
	if out := s.shows("why lost", "PoolNotFound"); strings.Contains(out, "in the queue") {
		t.Errorf("it has a place in a queue that does not exist:\n%s", out)
	}
	s.shows("status --limit 0", "$-typo There is no such SeatPool.")
}

func TestWithOneNamespacesRightsTheySayWhatTheySee(t *testing.T) {
	s := newSite(t, v1.SeatPoolSpec{Seats: 3})
	theirs := s.pod("secret-project", 2)
	theirs.Namespace = s.newNamespace()
	s.create(theirs, s.pod("mine", 1))
	s.reaches(counts{running: 1, used: 3})
	named := metav1.ObjectMeta{Namespace: s.name, Name: "reader"}
	s.create(s.pod("next", 1),
		&rbacv1.Role{ObjectMeta: named, Rules: []rbacv1.PolicyRule{{APIGroups: []string{"", "seatgate.dev"}, Resources: []string{"pods", "seatclaims"}, Verbs: []string{"get", "list"}}}},
		&rbacv1.RoleBinding{ObjectMeta: named, RoleRef: rbacv1.RoleRef{Kind: "Role", Name: "reader"}, Subjects: []rbacv1.Subject{{Kind: "User", Name: s.name}}},
		&rbacv1.ClusterRole{ObjectMeta: metav1.ObjectMeta{Name: s.name}, Rules: []rbacv1.PolicyRule{{APIGroups: []string{"seatgate.dev"}, Resources: []string{"seatpools"}, Verbs: []string{"list"}}}},
		&rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: s.name}, RoleRef: rbacv1.RoleRef{Kind: "ClusterRole", Name: s.name}, Subjects: []rbacv1.Subject{{Kind: "User", Name: s.name}}})

	out := s.shows("why next --as "+s.name, "PoolExhausted", "3 3 0 0 0 1", "Pod $/mine 1", "You may not list SeatClaims outside namespace $, pods outside namespace $")
	if strings.Contains(out, "secret-project") || strings.Contains(out, "in the queue of") {
		t.Errorf("it tells what it cannot know:\n%s", out)
	}
	s.shows("status --as "+s.name, "$ [####################] 3 3", "You may not list")
}

func TestWatchShowsEachChange(t *testing.T) {
	s := newSite(t, v1.SeatPoolSpec{Seats: 2})
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	frames, out := io.Pipe()
	go func() {
		out.CloseWithError(s.execute(ctx, genericiooptions.IOStreams{Out: out, ErrOut: io.Discard}, "status", s.name, "--watch", "-o", "json"))
	}()
	decoder := json.NewDecoder(frames)
	awaitHolders := func(want int) {
		for {
			var frame struct {
				Pools []struct{ Holders []v1.RequestRef }
			}
			s.must(decoder.Decode(&frame))
			if len(frame.Pools[0].Holders) == want {
				return
			}
		}
	}
	awaitHolders(0)
	claim := s.claim("desk", v1.SeatClaimSpec{})
	s.create(claim)
	awaitHolders(1)
	s.must(plane.Client.Delete(t.Context(), claim))
	awaitHolders(0)

	cancel()
	_, err := io.Copy(io.Discard, frames)
	s.must(err)
}
