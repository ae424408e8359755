package install

import (
	"path/filepath"
	"strings"

	"k8s.io/cli-runtime/pkg/genericiooptions"
	"k8s.io/utils/clock"

	"seatgate.dev/seatgate/internal/cli"
	"seatgate.dev/seatgate/test/controlplane"
)

// ungate returns all that the verb printed, with its error.
func (c *cluster) ungate(kubeconfig, answer string, args ...string) (string, error) {
	var out strings.Builder
	plugin := cli.New(genericiooptions.IOStreams{In: strings.NewReader(answer), Out: &out, ErrOut: &out}, clock.RealClock{})
	plugin.SetArgs(append([]string{"ungate", "--kubeconfig", kubeconfig}, args...))
	err := plugin.ExecuteContext(c.t.Context())
	cli.Exit(&out, err)
	return out.String(), err
}

// ungateNeedsAnAdministratorsYes follows holdAndWait, with the operator down and its policy in force.
func ungateNeedsAnAdministratorsYes(c *cluster) {
	editor, admin := filepath.Join(c.Dir, "editor"), filepath.Join(c.Dir, "licence-admin")
	must(c.t, controlplane.WriteKubeconfig(editor, c.ConfigFor("editor")))
	must(c.t, controlplane.WriteKubeconfig(admin, c.ConfigFor("licence-admin", "editors")))

	for _, try := range []struct {
		kubeconfig, answer, args, says string
		fails                          bool
	}{
		{admin, "", "-n cae", "nothing was changed", true},
		{admin, "no\n", "-n cae", "pods (3)", true},
		{admin, "yes\n", "-n cae --dry-run", "solver=1", false},
		{admin, "yes\n", "-n cae -l app=other", "No pod there waits", false},
		{admin, "yes\n", "-n cae -l a==b==c", "a==b==c", true},
		{admin, "yes\n", "-n cae misspelt", `no pod "misspelt"`, true},
		{admin, "yes\n", "-A on-claim", "not both", true},
		{editor, "yes\n", "-n cae", "ValidatingAdmissionPolicy", true},
	} {
		out, err := c.ungate(try.kubeconfig, try.answer, strings.Fields(try.args)...)
		if !strings.Contains(out, try.says) || (err != nil) != try.fails {
			c.t.Errorf("ungate %s, answering %q: want %q and failure %t, got:\n%s", try.args, try.answer, try.says, try.fails, out)
		}
	}
	c.awaitPods("cae", 2, 3)

	waiter := strings.Fields(c.kubectl("get", "pods", "-n", "cae", "--field-selector=spec.nodeName=", "--no-headers"))[0]
	if out, err := c.ungate(admin, "y\n", "-n", "cae", waiter); err != nil {
		c.t.Fatal(out)
	}
	c.awaitPods("cae", 3, 2)
}
