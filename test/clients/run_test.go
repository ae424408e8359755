package clients

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
)

// untilDone is a shell command that runs until the test makes the file "done".
const untilDone = `until [ -e done ]; do sleep 0.1; done`

// stubbornWorker starts a process that ignores SIGTERM, under the command itself, and records its id.
const stubbornWorker = `sh -c 'trap "" TERM HUP; echo $$ > pid; echo started; ` + untilDone + `'; true`

func (o *office) runArgs(lease time.Duration, script string) []string {
	return []string{"run", o.name, "--lease", lease.String(), "--", "sh", "-c", script}
}

func (o *office) run(lease time.Duration, script string) *invocation {
	o.t.Helper()
	return o.plugin(o.runArgs(lease, script)...)
}

// workerState is a shell command that prints nothing once the invocation's worker has ended.
func (i *invocation) workerState() string {
	return fmt.Sprintf("ps -o stat= -p %s | grep -v Z; true", strings.TrimSpace(i.read("pid")))
}

func (i *invocation) awaitWorkerEnd() {
	i.t.Helper()
	controlplane.Eventually(i.t, func() error {
		if state, err := exec.CommandContext(i.t.Context(), "sh", "-c", i.workerState()).CombinedOutput(); err != nil || len(state) > 0 {
			return errors.Join(fmt.Errorf("the worker is in state %s", state), err)
		}
		return nil
	})
}

func TestTwelveCommandsShareTwoSeats(t *testing.T) {
	o := newOffice(t, 2)
	journal := filepath.Join(t.TempDir(), "journal")
	// Each stays until a second has started, so that two at once is certain to be seen.
	script := fmt.Sprintf(`echo + >> %[1]q; until [ "$(grep -c + %[1]q)" -ge 2 ]; do sleep 0.1; done; sleep 0.2; echo - >> %[1]q`, journal)
	var commands []*invocation
	for range 12 {
		commands = append(commands, o.run(time.Minute, script))
	}
	for _, command := range commands {
		command.succeeds()
	}
	entries, err := os.ReadFile(journal)
	must(t, err)
	started, running, most := 0, 0, 0
	for entry := range strings.FieldsSeq(string(entries)) {
		if entry == "-" {
			running--
			continue
		}
		started, running = started+1, running+1
		most = max(most, running)
	}
	if started != 12 || most != 2 {
		t.Errorf("%d ran, and %d at once", started, most)
	}
	o.wantClaims(0)
}

func TestRunPassesOnStreamsAndStatus(t *testing.T) {
	t.Parallel()
	o := newOffice(t, 1)
	cmd := o.command("run", o.name, "--", "sh", "-c", `cat; echo "$1" >&2; exit 42`, "sh", "--no-wait $HOME")
	cmd.Stdin = strings.NewReader("in")
	run := start(t, cmd)
	if stdout := run.exits(42); stdout != "in" || !strings.HasSuffix(run.read("stderr"), "--no-wait $HOME\n") {
		t.Errorf("stdout %q, stderr %q", stdout, run.read("stderr"))
	}
	o.run(time.Minute, "kill -KILL $$").exits(137)
	o.wantClaims(0)
}

func TestRunDoesNotStartWithoutSeats(t *testing.T) {
	t.Parallel()
	o := newOffice(t, 1)
	o.acquire("ws")
	nobody, err := cluster.FreeAddress()
	must(t, err)
	for _, c := range []struct {
		code int
		args []string
	}{
		{75, []string{o.name, "--no-wait"}},
		{75, []string{"missing", "--no-wait"}},
		{69, []string{o.name, "--server", "https://" + nobody}},
		{1, []string{o.name + "=0"}},
		{1, []string{o.name, o.name}},
		{1, []string{o.name, "--lease", "1s"}},
		{1, nil},
	} {
		if stdout := o.plugin(append(append([]string{"run"}, c.args...), "--", "echo", "ran")...).exits(c.code); stdout != "" {
			t.Errorf("%v ran", c.args)
		}
	}
	o.plugin("run", o.name, "--", "no-such-command").exits(127)

	waiter := o.run(time.Minute, "echo ran")
	waiter.await("stderr", "Waiting for seats (PoolExhausted)")
	waiter.signal(syscall.SIGTERM)
	if waiter.exits(143) != "" {
		t.Error("the interrupted waiter ran")
	}
	o.wantClaims(1)
}

func TestAKilledClientsSeatComesBackWhenItsLeaseRunsOut(t *testing.T) {
	t.Parallel()
	o := newOffice(t, 1)
	holder := o.run(shortLease, stubbornWorker)
	holder.await("stdout", "started")
	waiter := o.run(time.Minute, holder.workerState())
	waiter.await("stderr", "PoolExhausted")
	holder.signal(syscall.SIGKILL)
	killed := time.Now()
	if state := waiter.succeeds(); state != "" {
		t.Errorf("the killed client's worker was still in state %s", state)
	}
	t.Logf("the waiter had run %s after the kill, with a lease of %s", time.Since(killed).Round(time.Millisecond), shortLease)
	o.awaitPhase(v1.PhaseExpired)
}

func TestACutOffClientStopsBeforeItsSeatIsGrantedAgain(t *testing.T) {
	t.Parallel()
	o := newOffice(t, 1)
	var cut atomic.Bool
	server := cluster.NewProxy(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if cut.Load() {
				<-r.Context().Done()
				return
			}
			next.ServeHTTP(w, r)
		})
	})
	holder := o.plugin(append([]string{"--server", server}, o.runArgs(2*shortLease, `trap "" TERM; `+stubbornWorker)...)...)
	holder.await("stdout", "started")
	waiter := o.run(time.Minute, holder.workerState())
	waiter.await("stderr", "PoolExhausted")
	cut.Store(true)
	if state := waiter.succeeds(); state != "" {
		t.Errorf("the cut-off client's worker was still in state %s", state)
	}
	holder.exits(70)
}

func TestRenewalsOutlastASlowCleanUp(t *testing.T) {
	t.Parallel()
	o := newOffice(t, 1)
	holder := o.run(2*shortLease, `trap 'echo cleaning; `+untilDone+`; exit 3' INT; echo $$ > pid; echo started; `+untilDone)
	holder.await("stdout", "started")
	name := o.claims()[0].Name
	waiter := o.run(time.Minute, holder.workerState())
	waiter.await("stderr", "PoolExhausted")
	holder.signal(syscall.SIGINT)
	holder.await("stdout", "cleaning")

	interrupted := time.Now()
	controlplane.Eventually(t, func() error {
		for _, claim := range o.claims() {
			renewed, _ := time.Parse(time.RFC3339, claim.Annotations[v1.RenewedAtAnnotation])
			if claim.Name == name && claim.Status.Phase == v1.PhaseGranted && renewed.Sub(interrupted) > 2*shortLease {
				return nil
			}
		}
		return errors.New("the clean-up has not outlasted a lease")
	})
	holder.touch("done")
	holder.exits(3)
	if state := waiter.succeeds(); state != "" {
		t.Errorf("the waiter ran while the holder was in state %s", state)
	}
}

func TestInATerminalTheCommandReadsKeysAndIsStoppedWhole(t *testing.T) {
	t.Parallel()
	o := newOffice(t, 1)
	keyboard, tty, err := pty.Open()
	must(t, err)
	defer keyboard.Close()
	defer tty.Close()
	cmd := o.command(o.runArgs(sturdyLease, `trap 'echo interrupted' INT; echo ready; until read -r line; do :; done; echo "got $line"; `+stubbornWorker)...)
	cmd.Stdin, cmd.SysProcAttr.Setctty = tty, true
	holder := start(t, cmd)
	for _, step := range [][2]string{{"ready", "\x03"}, {"interrupted", "hello\n"}} {
		holder.await("stdout", step[0])
		_, err = keyboard.WriteString(step[1])
		must(t, err)
	}
	holder.await("stdout", "started")
	o.deleteClaims()
	if stdout := holder.exits(70); stdout != "ready\ninterrupted\ngot hello\nstarted\n" {
		t.Errorf("the command wrote %q", stdout)
	}
	holder.awaitWorkerEnd()
}

func TestTheCommandsOfOneMachineShareASeat(t *testing.T) {
	o := newNamedOffice(t, "office-", v1.SeatPoolSpec{Seats: 2, CountBy: v1.CountByMachine})
	runOn := func(machine string) *invocation {
		return o.plugin("run", o.name, "--machine", machine, "--", "sh", "-c", "echo started; "+untilDone)
	}
	var commands []*invocation
	for i := range 10 {
		commands = append(commands, runOn(fmt.Sprint("ws", i/5)))
	}
	for _, command := range commands {
		command.await("stdout", "started")
	}
	third := runOn("ws2")
	third.await("stderr", "too few free seats")
	end := func(commands ...*invocation) {
		for _, command := range commands {
			command.touch("done")
			command.succeeds()
		}
	}
	end(commands[:4]...)
	end(commands[5:9]...)
	o.plugin("run", o.name, "--machine", "ws0", "--", "true").succeeds() // It is decided after all of those.
	if third.read("stdout") != "" {
		t.Fatal("the third machine started while each of the others still ran a command")
	}
	end(commands[4])
	third.await("stdout", "started")
	end(third, commands[9])
}
