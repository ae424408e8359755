package child

import (
	"context"
	"os"
	"os/exec"
	"strconv"
)

const interruptedCode = 130

func passedSignals() []os.Signal {
	return []os.Signal{os.Interrupt}
}

// SignalCode is the exit status of a command that Ctrl-C ended.
func SignalCode(os.Signal) int {
	return interruptedCode
}

// ExitCode waits for the command and returns its exit status.
func (p *Process) ExitCode() int {
	<-p.exited
	return p.cmd.ProcessState.ExitCode()
}

// Pass does nothing: the console gives Ctrl-C to every process on it.
func (p *Process) Pass(os.Signal) {}

func startWithWatchdog(cmd *exec.Cmd) (stopWatchdog func(), err error) {
	return func() {}, cmd.Start()
}

// terminate ends the whole tree at once, since Windows has no way to ask a console program to end.
func (p *Process) terminate() (kill func()) {
	_ = exec.CommandContext(context.Background(), "taskkill", "/T", "/F", "/PID", strconv.Itoa(p.cmd.Process.Pid)).Run()
	return func() { _ = p.cmd.Process.Kill() }
}
