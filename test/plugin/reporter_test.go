package plugin_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	authorizationv1 "k8s.io/api/authorization/v1"
	batchv1 "k8s.io/api/batch/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
)

const reporterNamespace, reporterName = "seatgate-system", "seatgate-reporter"

func TestTheSampleCronJobReportsWithItsOwnRightsAndHasNoMore(t *testing.T) {
	s := newSite(t, serverPool(0, "1h"))
	dir := filepath.Join(controlplane.Root(), "config", "reporter")
	s.must(plane.ApplyFiles(t.Context(), filepath.Join(dir, "rbac.yaml"), filepath.Join(dir, "cronjob.yaml")))
	var cronJob batchv1.CronJob
	s.must(plane.Client.Get(t.Context(), client.ObjectKey{Namespace: reporterNamespace, Name: reporterName}, &cronJob))
	controlplane.Eventually(t, func() error { return s.inOrder(s.reporterMay("update seatreports seatgate.dev"), "yes") })

	for _, desk := range []int{30, 20} { // The first run creates the report, and the second updates it.
		s.runAsReporter(&cronJob, s.lmstat(checkouts{"desk": desk}))
		s.reaches(counts{outside: int64(desk), available: int64(100 - desk)})
	}
	for _, request := range []string{
		"list secrets ", "patch pods ", "create pods ", "delete pods ",
		"update seatpools seatgate.dev", "update seatpools/status seatgate.dev", "create seatclaims seatgate.dev",
		"update seatclaims/status seatgate.dev", "list seatkeys seatgate.dev", "delete seatreports seatgate.dev",
	} {
		if s.reporterMay(request) != "no" {
			t.Errorf("the reporter may %s", request)
		}
	}
}

// runAsReporter runs the CronJob's own command with its ServiceAccount's token, and a stand-in lmutil.
func (s site) runAsReporter(cronJob *batchv1.CronJob, lmstat string) {
	s.Helper()
	pod := cronJob.Spec.JobTemplate.Spec.Template.Spec
	kubeconfig, err := plane.ServiceAccountKubeconfig(s.Context(), cronJob.Namespace, pod.ServiceAccountName, "")
	s.must(err)
	plugin, err := plane.Build(s.Context(), "kubectl-seats")
	s.must(err)
	command := pod.Containers[0].Command
	cmd := exec.CommandContext(s.Context(), command[0], command[1], "lmutil() { cat; }; "+command[2])
	cmd.Stdin = strings.NewReader(lmstat)
	cmd.Env = []string{"KUBECONFIG=" + kubeconfig, "PATH=" + filepath.Dir(plugin) + ":" + os.Getenv("PATH")}
	if out, err := cmd.CombinedOutput(); err != nil {
		s.Fatalf("%v: %s", err, out)
	}
}

// reporterMay answers "verb resource group" with yes or no.
func (s site) reporterMay(request string) string {
	words := strings.Split(request, " ")
	resource, subresource, _ := strings.Cut(words[1], "/")
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User:               "system:serviceaccount:" + reporterNamespace + ":" + reporterName,
		Groups:             []string{"system:authenticated", "system:serviceaccounts"},
		ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: words[0], Resource: resource, Subresource: subresource, Group: words[2]},
	}}
	s.create(review)
	if review.Status.Allowed {
		return "yes"
	}
	return "no"
}

func TestImportedPoolsApplyAndCount(t *testing.T) {
	s := newSite(t, v1.SeatPoolSpec{})
	licence := strings.ReplaceAll(`INCREMENT $_X acmelm 1.0 permanent 7 SIGN=01
INCREMENT $_X acmelm 1.0 31-dec-2999 5 SIGN=02
INCREMENT $_X acmelm 1.0 31-dec-2999 3 START=1-jan-2999 SIGN=03`, "$", s.name)
	for _, format := range []string{"yaml", "json"} {
		pools, err := s.seats(licence, "import", "-", "-o", format)
		s.must(err)
		apply := exec.CommandContext(t.Context(), plane.Kubectl, "--kubeconfig", plane.Kubeconfig, "--cache-dir", t.TempDir(), "apply", "-f", "-")
		apply.Stdin = strings.NewReader(pools)
		if out, err := apply.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	s.shows("status "+s.name+"-x", "$-x [....................] 12 0 0 0 12 0", "through-2999-12-31 5 3000-01-01")
}
