package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/child"
	"seatgate.dev/seatgate/internal/protocol"
	"seatgate.dev/seatgate/pkg/seats"
	"seatgate.dev/seatgate/pkg/seats/kubeconfig"
)

// The exit statuses of run itself, from sysexits.h and the shell.
const (
	exitUnavailable   = 69
	exitLeaseLost     = 70
	exitDenied        = 75
	exitNotExecutable = 126
	exitNotFound      = 127
)

const releaseTimeout = 10 * time.Second

// exitError is an error with a status of its own. Without a cause, nothing is printed.
type exitError struct {
	code  int
	cause error
}

func (e exitError) ExitCode() int { return e.code }

func (e exitError) Error() string {
	if e.cause == nil {
		return ""
	}
	return e.cause.Error()
}

func (p *plugin) runCommand() *cobra.Command {
	var request seats.Request
	var noWait bool
	cmd := &cobra.Command{
		Use:   "run POOL[=N]... [--no-wait] -- COMMAND [ARG...]",
		Short: "Run a command on this machine while it holds seats",
		Long: `Wait for the seats, run the command, and give the seats back when it exits.

The command gets the standard streams and the signals, and its exit status is passed on. If the
lease is lost, the command is stopped.

Exit statuses of its own: 75 the seats were denied, 69 there was no answer, 70 the lease was lost,
126 and 127 the command cannot be run or found.`,
		Example: `  kubectl seats run matlab -- matlab -batch train
  kubectl seats run ansys anshpc=16 --no-wait -- fluent 3d -t16`,
		ValidArgsFunction: p.completeRun,
		RunE: func(cmd *cobra.Command, args []string) error {
			dash := cmd.ArgsLenAtDash()
			if dash < 1 || dash == len(args) {
				return errors.New("name the pools, then --, then the command: run POOL[=N]... -- COMMAND")
			}
			pools, err := parsePoolSeats(args[:dash])
			if err != nil {
				return err
			}
			request.Pool, request.Seats, request.With, request.Wait = pools[0].Pool, pools[0].Seats, pools[1:], !noWait
			return p.run(cmd.Context(), request, args[dash:])
		},
	}
	cmd.Flags().BoolVar(&noWait, "no-wait", false, "Exit 75 if the seats cannot be had now")
	cmd.Flags().DurationVar(&request.LeaseDuration, "lease", protocol.DefaultLeaseDuration, "How long the seats outlast a crash, from 5s to 720h")
	cmd.Flags().StringVar(&request.Subject, "subject", "", "Who the seats are for, as a pool's allowances and limits name them")
	cmd.Flags().StringVar(&request.Machine, "machine", "", "The host that the licence server will see (default this one)")
	cmd.Flags().StringVar(&request.PriorityClassName, "priority-class", "", "The PriorityClass that gives the place in the queue")
	return cmd
}

func (p *plugin) completeRun(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 && dash < len(args) {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return p.completePools(cmd, args, prefix)
}

func parsePoolSeats(args []string) ([]seats.PoolSeats, error) {
	pools := make([]seats.PoolSeats, len(args))
	for i, arg := range args {
		name, number, counted := strings.Cut(arg, "=")
		if !counted {
			number = "1"
		}
		count, err := strconv.ParseInt(number, 10, 32)
		if err != nil || count < 1 || count > v1.MaxSeats {
			return nil, fmt.Errorf("%q is not POOL or POOL=N, with N from 1 to %d", arg, v1.MaxSeats)
		}
		pools[i] = seats.PoolSeats{Pool: name, Seats: int32(count)}
	}
	return pools, nil
}

func (p *plugin) run(ctx context.Context, request seats.Request, args []string) error {
	if _, err := exec.LookPath(args[0]); err != nil { // Nobody should queue for a typing mistake.
		return cannotRun(err)
	}
	signals, stop := child.Signals()
	defer stop()
	lease, err := p.acquire(ctx, request, signals)
	if err != nil {
		return err
	}
	defer p.release(ctx, lease)

	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Stdin, command.Stdout, command.Stderr = p.In, p.Out, p.ErrOut
	process, err := child.Start(command)
	if err != nil {
		return cannotRun(err)
	}
	return supervise(process, lease, signals)
}

// acquire waits for the seats, or leaves the queue at the first signal.
func (p *plugin) acquire(ctx context.Context, request seats.Request, signals <-chan os.Signal) (*seats.Lease, error) {
	client, err := p.seatsClient()
	if err != nil {
		return nil, err
	}
	request.OnWait = func(why seats.Waiting) {
		fmt.Fprintln(p.ErrOut, printable("Waiting for seats ("+why.Reason+"): "+why.Message))
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var lease *seats.Lease
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		lease, err = client.Acquire(ctx, request)
	}()
	select {
	case <-answered:
		return lease, notGranted(err)
	case sig := <-signals:
		cancel()
		if <-answered; err == nil {
			p.release(ctx, lease)
		}
		return nil, exitError{code: child.SignalCode(sig)}
	}
}

func (p *plugin) seatsClient() (*seats.Client, error) {
	config, err := p.restConfig()
	if err != nil {
		return nil, err
	}
	namespace, err := p.namespace()
	if err != nil {
		return nil, err
	}
	return kubeconfig.NewClient(config, namespace)
}

// supervise returns once the command has ended. A signal does not end the lease: a command that is
// slow to stop still has its seats.
func supervise(process *child.Process, lease *seats.Lease, signals <-chan os.Signal) error {
	for {
		select {
		case sig := <-signals:
			process.Pass(sig)
		case <-process.Exited():
			if code := process.ExitCode(); code != 0 {
				return exitError{code: code}
			}
			return nil
		case <-lease.Context().Done():
			// The context ends a fifth of the lease early. The command gets half of that to stop in.
			tenth := lease.Grant().LeaseDuration / 10
			process.Stop(min(tenth, time.Until(lease.Expires())-tenth))
			return exitError{exitLeaseLost, fmt.Errorf("stopped the command: %w", context.Cause(lease.Context()))}
		}
	}
}

// release does not try for long past the lease's end, which frees the seats anyway.
func (p *plugin) release(ctx context.Context, lease *seats.Lease) {
	timeout := min(releaseTimeout, max(time.Second, time.Until(lease.Expires())))
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	if err := lease.Release(ctx); err != nil {
		fmt.Fprintln(p.ErrOut, "warning: the seats come back only when the lease runs out:", printable(err.Error()))
	}
}

func notGranted(err error) error {
	switch {
	case err == nil:
		return nil
	case seats.IsDenial(err):
		return exitError{exitDenied, err}
	case protocol.Retryable(err):
		return exitError{exitUnavailable, err}
	}
	return err
}

func cannotRun(err error) error {
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return exitError{exitNotFound, err}
	}
	return exitError{exitNotExecutable, err}
}
