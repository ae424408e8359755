// Command dev keeps a local control plane, with the operator, running in the background.
//
//	dev up      start it
//	dev down    stop it and remove its data
//	dev serve   run it in the foreground
//	dev fetch   only download or build its programs
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"seatgate.dev/seatgate/test/controlplane"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "dev:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	dev := environment{dir: filepath.Join(controlplane.Root(), ".dev")}
	commands := map[string]func(context.Context) error{
		"up":    dev.up,
		"down":  dev.down,
		"serve": dev.serve,
		"fetch": func(ctx context.Context) error { return controlplane.Prefetch(ctx, os.Stderr) },
	}
	if len(args) != 1 || commands[args[0]] == nil {
		return errors.New("usage: dev up|down|serve|fetch")
	}
	return commands[args[0]](ctx)
}

// An environment is the directory through which the commands find the running server.
type environment struct{ dir string }

func (e environment) path(name ...string) string {
	return filepath.Join(append([]string{e.dir}, name...)...)
}
