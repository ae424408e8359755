package controlplane

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// A guard is a shell that runs a clean-up script when its input closes. This program holds the
// other end, and the kernel closes that however the program ends, so the script also runs after a
// panic, a test timeout or SIGKILL.
type guard struct {
	shell    *exec.Cmd
	lifeline io.Closer
}

// startGuard puts the shell in a process group of its own, out of the reach of Ctrl-C.
func startGuard(script string, args ...string) (*guard, error) {
	shell := exec.Command("/bin/sh", append([]string{"-c", "read -r _; " + script, "guard"}, args...)...)
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := shell.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := shell.Start(); err != nil {
		return nil, fmt.Errorf("starting a guard: %w", err)
	}
	return &guard{shell: shell, lifeline: lifeline}, nil
}

// release runs the script now and waits for it.
func (g *guard) release() {
	_ = g.lifeline.Close()
	_ = g.shell.Wait()
}

// startGuarded starts cmd in the process group of a guard that kills that group. The guard comes
// first, so there is no moment at which cmd, or a child of it, could be left behind.
func startGuarded(cmd *exec.Cmd) (*guard, error) {
	g, err := startGuard("kill -s KILL 0")
	if err != nil {
		return nil, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.shell.Process.Pid}
	if err := cmd.Start(); err != nil {
		g.release()
		return nil, err
	}
	return g, nil
}

// scratchDir makes a temporary directory that does not outlive this program.
func scratchDir() (dir string, remove func(), err error) {
	if dir, err = os.MkdirTemp("", "seatgate-plane-"); err != nil {
		return "", nil, err
	}
	// The second try is for a server that was still writing as its own guard killed it.
	g, err := startGuard(`rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }`, dir)
	if err != nil {
		_ = os.Remove(dir)
		return "", nil, err
	}
	return dir, g.release, nil
}
