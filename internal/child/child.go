// Package child runs a command, and stops it and its descendants on request or if this process dies.
package child

import (
	"os"
	"os/exec"
	"os/signal"
	"time"
)

// Process is a started command.
type Process struct {
	cmd    *exec.Cmd
	exited chan struct{}
}

// Signals takes over the signals that a command should be passed, until stop is called. One that
// this process was told to ignore, as by nohup, stays ignored.
func Signals() (signals <-chan os.Signal, stop func()) {
	received := make(chan os.Signal, 8)
	for _, sig := range passedSignals() {
		if !signal.Ignored(sig) {
			signal.Notify(received, sig)
		}
	}
	return received, func() { signal.Stop(received) }
}

// Start starts cmd. Except on Windows, it is killed if this process is.
func Start(cmd *exec.Cmd) (*Process, error) {
	stopWatchdog, err := startWithWatchdog(cmd)
	if err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, exited: make(chan struct{})}
	go func() {
		defer close(p.exited)
		defer stopWatchdog()
		_ = cmd.Wait() // ExitCode reports it.
	}()
	return p, nil
}

// Exited is closed once the command has ended.
func (p *Process) Exited() <-chan struct{} {
	return p.exited
}

// Stop asks the command and its descendants to end, kills what is left when the command ends or the
// grace period does, and returns once the command is gone.
func (p *Process) Stop(grace time.Duration) {
	kill := p.terminate()
	select {
	case <-p.exited:
	case <-time.After(grace):
	}
	kill()
	<-p.exited
}
