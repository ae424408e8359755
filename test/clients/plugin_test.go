package clients

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"seatgate.dev/seatgate/test/controlplane"
)

// invocation is one run of the plugin, in a directory that holds its output.
type invocation struct {
	t    *testing.T
	cmd  *exec.Cmd
	done chan struct{}
}

func (o *office) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(o.t.Context(), cluster.plugin, append([]string{"--namespace", o.name}, args...)...)
	cmd.Dir = o.t.TempDir()
	cmd.Env = append(os.Environ(), "KUBECONFIG="+cluster.Kubeconfig, "KUBECACHEDIR="+cmd.Dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Away from the terminal of whoever runs the tests.
	return cmd
}

func (o *office) plugin(args ...string) *invocation {
	o.t.Helper()
	return start(o.t, o.command(args...))
}

func start(t *testing.T, cmd *exec.Cmd) *invocation {
	t.Helper()
	stdout, err := os.Create(filepath.Join(cmd.Dir, "stdout"))
	must(t, err)
	defer stdout.Close()
	stderr, err := os.Create(filepath.Join(cmd.Dir, "stderr"))
	must(t, err)
	defer stderr.Close()
	cmd.Stdout, cmd.Stderr = stdout, stderr
	must(t, cmd.Start())
	i := &invocation{t: t, cmd: cmd, done: make(chan struct{})}
	go func() {
		defer close(i.done)
		_ = cmd.Wait() // exits checks the status.
	}()
	t.Cleanup(func() { <-i.done })
	return i
}

// read returns a file of the invocation's directory, or nothing if there is none.
func (i *invocation) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(i.cmd.Dir, name))
	return string(content)
}

func (i *invocation) touch(name string) {
	i.t.Helper()
	must(i.t, os.WriteFile(filepath.Join(i.cmd.Dir, name), nil, 0o600))
}

func (i *invocation) await(name, text string) {
	i.t.Helper()
	controlplane.Eventually(i.t, func() error {
		if !strings.Contains(i.read(name), text) {
			return fmt.Errorf("%s lacks %q; stderr: %s", name, text, i.read("stderr"))
		}
		return nil
	})
}

func (i *invocation) signal(sig os.Signal) {
	i.t.Helper()
	must(i.t, i.cmd.Process.Signal(sig))
}

// exits waits for the invocation to end with code, and returns its standard output.
func (i *invocation) exits(code int) string {
	i.t.Helper()
	controlplane.Eventually(i.t, func() error {
		select {
		case <-i.done:
			return nil
		default:
			return fmt.Errorf("%v still runs: %s", i.cmd.Args, i.read("stderr"))
		}
	})
	if got := i.cmd.ProcessState.ExitCode(); got != code {
		i.t.Errorf("%v exited %d, want %d: %s", i.cmd.Args, got, code, i.read("stderr"))
	}
	return i.read("stdout")
}

func (i *invocation) succeeds() string {
	i.t.Helper()
	return i.exits(0)
}
