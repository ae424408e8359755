// Chaos runs real managers on a real control plane, under load and under faults, and has the
// checker judge every write that etcd took. Any violation makes it fail.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"seatgate.dev/seatgate/test/controlplane"
)

func main() {
	var o options
	flag.Uint64Var(&o.seed, "seed", rand.Uint64N(1e6), "picks the load and the faults; timing is not repeatable")
	flag.IntVar(&o.grants, "grants", 50_000, "stop after this many grants and -faults faults")
	flag.IntVar(&o.faults, "faults", 200, "stop after this many faults and -grants grants")
	flag.DurationVar(&o.duration, "duration", 11*time.Minute, "stop the load after this long in any case")
	flag.IntVar(&o.clients, "clients", 128, "clients that ask for seats at once")
	logDir := flag.String("logs", "", "a folder to keep every process's log in")
	flag.Parse()
	log.SetFlags(log.Ltime)
	ctrllog.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())

	outcome, err := runOnNewPlane(o, *logDir)
	if err != nil {
		log.Print(err)
	}
	fmt.Println(outcome)
	if err != nil || outcome.violations > 0 {
		os.Exit(1)
	}
}

func runOnNewPlane(o options, logDir string) (outcome, error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The servers inherit this. Otherwise they spend a third of their time collecting garbage.
	if err := os.Setenv("GOGC", cmp.Or(os.Getenv("GOGC"), "400")); err != nil {
		return outcome{}, err
	}
	plane, err := controlplane.Start(ctx, controlplane.Options{LogDir: logDir})
	if err != nil {
		return outcome{}, err
	}
	defer plane.Stop()
	if err := plane.Install(ctx); err != nil {
		return outcome{}, err
	}
	return run(ctx, plane, o)
}
