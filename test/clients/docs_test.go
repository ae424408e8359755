//go:build install

package clients

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
)

// reader follows the manual, in an empty directory outside the checkout.
type reader struct {
	*office
	dir string
	env []string
}

func newReader(t *testing.T) *reader {
	t.Helper()
	r := &reader{office: newOffice(t, 1), dir: t.TempDir()}
	r.addPool("acme-studio", v1.SeatPoolSpec{Seats: 2})
	config, err := clientcmd.LoadFromFile(cluster.Kubeconfig)
	must(t, err)
	config.Contexts[config.CurrentContext].Namespace = r.name
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, clientcmd.WriteToFile(*config, kubeconfig))
	path := []string{filepath.Dir(cluster.plugin), filepath.Dir(cluster.Kubectl), os.Getenv("PATH")}
	r.env = append(os.Environ(), "PATH="+strings.Join(path, ":"), "KUBECONFIG="+kubeconfig, "KUBECACHEDIR="+t.TempDir(),
		"SEATGATE_URL="+cluster.replicas[0], "SEATGATE_KEY="+r.key, "CHECKOUT="+controlplane.Root())
	return r
}

func (r *reader) shell(script string, wanted ...string) {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "bash", "-euo", "pipefail", "-c", script)
	cmd.Dir, cmd.Env = r.dir, r.env
	output, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("%v:\n%s", err, output)
	}
	for _, want := range wanted {
		if !strings.Contains(string(output), want) {
			r.t.Errorf("the output lacks %q:\n%s", want, output)
		}
	}
	r.wantClaims(0)
}

func codeBlocks(t *testing.T, page, language string, count int) []string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(controlplane.Root(), "docs", page))
	must(t, err)
	var blocks []string
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) != count {
		t.Fatalf("%s has %d blocks of %s, want %d", page, len(blocks), language, count)
	}
	return blocks
}

func TestDocsCurlExamplesAndRotation(t *testing.T) {
	r, blocks := newReader(t), codeBlocks(t, "http-api.md", "sh", 4)
	r.shell(blocks[0]+"cat jwks.json", `[{"product":"acme-studio","seats":1}]`, `"Ed25519"`)

	before := jwks(t, 0)
	r.shell(strings.Join(blocks[1:], ""))
	controlplane.Eventually(t, func() error {
		if after := jwks(t, 0); len(after) != len(before) || bytes.Equal(after, before) || !bytes.Equal(after, jwks(t, 1)) {
			return errors.New("the replicas do not publish one new key")
		}
		return nil
	})
	r.acquire("ws")
}

func TestDocsGoExamples(t *testing.T) {
	r, programs := newReader(t), codeBlocks(t, "sdk.md", "go", 2)
	const tidy = `go mod edit -replace "seatgate.dev/seatgate=$CHECKOUT"; go mod tidy; `
	must(t, os.WriteFile(filepath.Join(r.dir, "jwks.json"), jwks(t, 0), 0o600))
	must(t, os.WriteFile(filepath.Join(r.dir, "main.go"), []byte(programs[0]), 0o600))
	r.shell(`go mod init example.com/studio; `+tidy+`go build; ./studio; echo "$(go version -m studio | grep -c k8s.io) from Kubernetes"`,
		"Rendered 24 frames on 1 seat of acme-studio.", "\n0 from Kubernetes")

	must(t, os.WriteFile(filepath.Join(r.dir, "main.go"), []byte(programs[1]), 0o600))
	r.shell(tidy+"go run .", "Holding 2 seats.")
}

func TestDocsRunExamples(t *testing.T) {
	newReader(t).shell(codeBlocks(t, "sdk.md", "sh", 1)[0], "rendering\nrendering\n")
}
