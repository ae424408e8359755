//go:build unix

package child

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const signalledBase = 128

func passedSignals() []os.Signal {
	return []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2}
}

// SignalCode is the exit status that a shell gives a command that sig ended.
func SignalCode(sig os.Signal) int {
	number, _ := sig.(syscall.Signal)
	return signalledBase + int(number)
}

// ExitCode waits for the command and returns its exit status, as a shell would.
func (p *Process) ExitCode() int {
	<-p.exited
	if status, ok := p.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return SignalCode(status.Signal())
	}
	return p.cmd.ProcessState.ExitCode()
}

// Pass sends sig on to the command, unless the terminal has already: a second Ctrl-C makes many
// programs skip their clean-up.
func (p *Process) Pass(sig os.Signal) {
	number, _ := sig.(syscall.Signal)
	if _, foreground := terminal(); foreground && (number == syscall.SIGINT || number == syscall.SIGQUIT) {
		return
	}
	signalAll([]int{target(p.cmd)}, number)
}

// startWithWatchdog gives the command a process group of its own, so that one signal reaches all it
// starts. Under a terminal it stays in ours, where it can read the keyboard and be suspended with us.
func startWithWatchdog(cmd *exec.Cmd) (stopWatchdog func(), err error) {
	attached, _ := terminal()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: !attached}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return startWatchdog(target(cmd)), nil
}

// target is the command's process group if it has its own, or else its process, as kill names them.
func target(cmd *exec.Cmd) int {
	if cmd.SysProcAttr.Setpgid {
		return -cmd.Process.Pid
	}
	return cmd.Process.Pid
}

// startWatchdog starts a shell that kills target when its standard input closes, which happens
// however this process dies. With no shell it does nothing: that is a container, which ends as a whole.
func startWatchdog(target int) (stopWatchdog func()) {
	const script = `stop() { for p in $(pgrep -P "$1"); do stop "$p"; done; kill -s KILL -- "$1"; }; read -r _; stop "$0"`
	watchdog := exec.CommandContext(context.Background(), "/bin/sh", "-c", script, strconv.Itoa(target))
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if _, err := watchdog.StdinPipe(); err != nil || watchdog.Start() != nil {
		return func() {}
	}
	return func() {
		_ = watchdog.Process.Kill()
		_ = watchdog.Wait()
	}
}

func (p *Process) terminate() (kill func()) {
	targets := p.processTree()
	signalAll(targets, syscall.SIGTERM)
	return func() { signalAll(slices.Concat(targets, p.processTree()), syscall.SIGKILL) }
}

// processTree is the command's group, or the command and its descendants.
func (p *Process) processTree() []int {
	pids := []int{target(p.cmd)}
	if p.cmd.SysProcAttr.Setpgid {
		return pids
	}
	for i := 0; i < len(pids); i++ {
		pids = append(pids, childrenOf(pids[i])...)
	}
	return pids
}

func childrenOf(pid int) []int {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	listed, _ := exec.CommandContext(ctx, "pgrep", "-P", strconv.Itoa(pid)).Output()
	var children []int
	for field := range strings.FieldsSeq(string(listed)) {
		if child, err := strconv.Atoi(field); err == nil {
			children = append(children, child)
		}
	}
	return children
}

func signalAll(targets []int, sig syscall.Signal) {
	for _, target := range targets {
		_ = syscall.Kill(target, sig) // It fails if the process has ended, which is as good.
	}
}

// terminal reports whether this process has a controlling terminal, and is in its foreground.
func terminal() (attached, foreground bool) {
	tty, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return false, false
	}
	defer func() { _ = unix.Close(tty) }()
	group, err := unix.IoctlGetInt(tty, unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return true, err == nil && group == own
}
