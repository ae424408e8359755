package controlplane

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

const (
	stopGrace    = 45 * time.Second
	logTailLines = 30
)

// Process is a program that runs beside the plane and ends with it.
type Process struct {
	// LogPath is the file that holds its output.
	LogPath string

	cmd  *exec.Cmd
	done chan struct{}
}

// StartProcess starts cmd with its output in a log of its own.
func (p *Plane) StartProcess(cmd *exec.Cmd) (*Process, error) {
	log, err := os.CreateTemp(p.options.LogDir, filepath.Base(cmd.Path)+"-*.log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	g, err := startGuarded(cmd)
	if err != nil {
		return nil, err
	}
	process := &Process{LogPath: log.Name(), cmd: cmd, done: make(chan struct{})}
	go func() {
		defer close(process.done)
		_ = cmd.Wait() // ExitCode reports it.
		g.release()
	}()
	p.onStop(process.Kill)
	return process, nil
}

// PID is the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Done is closed once the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// ExitCode waits for the process to end. It is -1 if a signal ended it.
func (p *Process) ExitCode() int {
	<-p.done
	return p.cmd.ProcessState.ExitCode()
}

// Signal sends sig to the process.
func (p *Process) Signal(sig os.Signal) error { return p.cmd.Process.Signal(sig) }

// Kill ends the process at once, as a crash would, and waits until it is gone.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It fails only if the process has already ended.
	<-p.done
}

// Stop ends the process as a kubelet would: SIGTERM, and SIGKILL after a grace period.
func (p *Process) Stop() {
	_ = p.Signal(syscall.SIGTERM)
	_ = p.Signal(syscall.SIGCONT)
	select {
	case <-p.done:
	case <-time.After(stopGrace):
		p.Kill()
	}
}

// WaitReady waits until ready returns nil. It gives up at once if the process ends, and its error
// quotes the end of the log.
func (p *Process) WaitReady(ctx context.Context, ready func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		select {
		case <-p.done:
			cancel(fmt.Errorf("it ended with %s", p.cmd.ProcessState))
		case <-ctx.Done():
		}
	}()
	if err := WaitFor(ctx, ready); err != nil {
		return fmt.Errorf("%s is not ready: %w\n%s", filepath.Base(p.cmd.Path), err, p.LogTail())
	}
	return nil
}

// LogTail returns the last lines of the log.
func (p *Process) LogTail() string {
	log, err := os.ReadFile(p.LogPath)
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return strings.Join(lines[max(0, len(lines)-logTailLines):], "\n")
}
