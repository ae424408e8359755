// Command bench measures Seatgate beside its peers, at scale, and through each of its features.
// docs/performance.md describes the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	opts, err := parseOptions(args)
	if err != nil {
		return err
	}
	if name := os.Getenv(controllerVariable); name != "" {
		log.SetLogger(klog.Background())
		return runController(ctx, name, opts)
	}
	// The libraries would report each request that is cancelled when a measurement ends.
	klog.SetLogger(logr.Discard())
	log.SetLogger(logr.Discard())
	if err := os.MkdirAll(opts.out, 0o750); err != nil {
		return err
	}
	var failures []error
	for _, suite := range suites() {
		if opts.suites.has(suite.name) && ctx.Err() == nil {
			failures = append(failures, suite.runAndReport(ctx, opts))
		}
	}
	return errors.Join(failures...)
}

// A suite fills one table.
type suite struct {
	name   string
	run    func(context.Context, *bench) error
	report func(*table) string
}

func suites() []suite {
	return []suite{
		{"peers", runPeers, peersReport},
		{"scale", runScale, scaleReport},
		{"shapes", runShapes, shapesReport},
		{"isolation", runIsolation, isolationReport},
		{"strain", runStrain, (*table).markdown},
		{"features", runFeatures, (*table).markdown},
		{"interfaces", runInterfaces, (*table).markdown},
	}
}

// runAndReport reports what was measured even if a run failed or was interrupted.
func (s suite) runAndReport(ctx context.Context, opts options) error {
	b := &bench{options: opts, table: &table{}}
	err := s.run(ctx, b)
	if len(b.table.rows) == 0 {
		return err
	}
	text := s.report(b.table) + "\n" + b.conditions(s.name) + "\n"
	fmt.Printf("\n## %s\n\n%s", s.name, text)
	err = errors.Join(err, os.WriteFile(filepath.Join(opts.out, s.name+".md"), []byte(text), 0o600))
	if s.name == "peers" {
		err = errors.Join(err, writeChart(filepath.Join(opts.out, s.name+".svg"), b.table))
	}
	return err
}
