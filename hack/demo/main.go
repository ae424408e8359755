// Command demo plays the 9:00 burst on a local control plane: 200 Jobs ask for 25 licences.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/term"

	"seatgate.dev/seatgate/test/controlplane"
)

const (
	poolName = "solver"
	seats    = 25
	jobs     = 200
	runTime  = 4 * time.Second
	deadline = 10 * time.Minute

	exitInterrupted = 130
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	interrupted := ctx.Err() != nil
	stop()
	switch {
	case interrupted:
		fmt.Println("\nInterrupted. Everything has been stopped.")
		os.Exit(exitInterrupted)
	case err != nil:
		fmt.Fprintln(os.Stderr, "\ndemo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	fmt.Println("Starting etcd, kube-apiserver, the controller manager, the scheduler, a stand-in node and Seatgate.")
	plane, _, err := controlplane.StartWithOperator(ctx, controlplane.Options{Node: true}, controlplane.ManagerOptions{})
	if err != nil {
		return err
	}
	defer plane.Stop()

	ctx, cancel := context.WithTimeoutCause(ctx, deadline, errors.New("the Jobs did not complete in time"))
	defer cancel()
	fmt.Printf("\nIt is 9:00. %d Jobs of %s each ask for a seat of the pool %q, which has %d.\n\n", jobs, runTime, poolName, seats)
	started := time.Now()
	peak, err := play(ctx, plane.Client, display{out: os.Stdout, inPlace: term.IsTerminal(int(os.Stdout.Fd()))})
	if err != nil {
		return err
	}
	if peak != seats {
		return fmt.Errorf("at the peak %d pods ran at once, on %d seats", peak, seats)
	}
	fmt.Printf("\nAll %d Jobs completed in %s. At the peak exactly %d pods ran at once.\n", jobs, time.Since(started).Round(time.Second), peak)
	fmt.Println(`To try it by hand, run "make dev-up".`)
	return nil
}
