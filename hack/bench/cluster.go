package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/version"

	"seatgate.dev/seatgate/test/controlplane"
)

const (
	// quietTime is longer than Seatgate delays a pool's status or a waiter's reason.
	quietTime = 1300 * time.Millisecond
	// newCRDDelay is how long after a CRD is established the API server delays its creates on purpose.
	newCRDDelay = 5 * time.Second
	// runLimit ends a run that has stalled.
	runLimit = 15 * time.Minute
)

// A bench is one suite in progress.
type bench struct {
	options
	table      *table
	kubernetes string
	// waitingReason is the annotation that seeded waiters carry.
	waitingReason string
}

// A cluster is a fresh control plane with one system on it.
type cluster struct {
	*bench
	plane *controlplane.Plane
	// column is where figures are recorded.
	column string
	// process is the system's controller, if it has one. manager is the same, if that is Seatgate.
	process *controlplane.Process
	manager *controlplane.Manager
	// managerOptions has the binary and the API server's URL for startManager, if not the defaults.
	managerOptions controlplane.ManagerOptions
	// crdsInstalledAt is when the system's CRDs were installed, if it has any.
	crdsInstalledAt time.Time

	pprofAddress, httpAddress string
}

// onNewCluster runs work on a control plane of its own, with etcd's fsync on.
func (b *bench) onNewCluster(ctx context.Context, column string, work func(context.Context, *cluster) error) error {
	plane, err := controlplane.Start(ctx, controlplane.Options{Fsync: true})
	if err != nil {
		return err
	}
	defer plane.Stop()
	ctx, cancel := context.WithTimeout(ctx, runLimit+b.churn+2*b.window)
	defer cancel()
	c := &cluster{bench: b, plane: plane, column: column}
	if err = c.readVersion(ctx); err == nil {
		err = work(ctx, c)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.column, errors.Join(err, c.keepLog()))
	}
	return nil
}

// keepLog copies the controller's log out of the plane, for a run that failed.
func (c *cluster) keepLog() error {
	if c.process == nil {
		return nil
	}
	log, err := os.ReadFile(c.process.LogPath)
	if err != nil {
		return err
	}
	path := filepath.Join(c.out, filepath.Base(c.process.LogPath))
	fmt.Fprintf(os.Stderr, "%s did not finish. Its log is in %s\n", c.column, path)
	return os.WriteFile(path, log, 0o600)
}

func (c *cluster) readVersion(ctx context.Context) error {
	body, err := c.plane.Get(ctx, "/version")
	if err != nil {
		return err
	}
	var info version.Info
	err = json.Unmarshal(body, &info)
	c.kubernetes = info.GitVersion
	return err
}

// conditions says what the figures were measured on.
func (b *bench) conditions(suite string) string {
	cpu, _ := procField("/proc/cpuinfo", "model name")
	return fmt.Sprintf("Median (least–most) of %d rounds. %s, %d samples, %d clients. Kubernetes %s, %s, %s/%s, %d cores. %s",
		b.rounds, b.sizes(suite), b.samples, b.clients, b.kubernetes, runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), cpu)
}

func (b *bench) sizes(suite string) string {
	switch suite {
	case "shapes":
		return fmt.Sprintf("%d waiters", b.waiters)
	case "isolation":
		return fmt.Sprintf("A drain of %d, %d feature pools, a window of %s", b.drain, b.pools, b.window)
	}
	return fmt.Sprintf("Size %d", b.size)
}

func (c *cluster) record(row figure, value float64) {
	fmt.Fprintf(os.Stderr, "%-12s %s: %s %s\n", c.column, row.name, format(value), row.unit)
	c.table.add(row, c.column, value)
}

// recordPeakMemory records the most memory that the controller has had resident. It needs Linux.
func (c *cluster) recordPeakMemory() {
	if c.process == nil {
		return
	}
	field, _ := procField(fmt.Sprintf("/proc/%d/status", c.process.PID()), "VmHWM")
	var kibibytes float64
	if _, err := fmt.Sscan(field, &kibibytes); err == nil {
		c.record(peakMemory, kibibytes*1024/megabyte)
	}
}

func procField(path, name string) (string, error) {
	text, err := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value), nil
		}
	}
	return "", err
}

// awaitQuiet waits until nothing has been written for a while, and returns the count of writes.
func (c *cluster) awaitQuiet(ctx context.Context) (int, error) {
	last, since := -1, time.Now()
	for {
		writes, err := c.plane.Writes(ctx)
		switch {
		case err != nil:
			return 0, err
		case writes.Total() != last:
			last, since = writes.Total(), time.Now()
		case time.Since(since) >= quietTime:
			return last, nil
		}
		pause(ctx, quietTime/4)
	}
}

// inParallel calls do for 0 to n-1, from as many goroutines as there are clients.
func (c *cluster) inParallel(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(c.clients)
	for i := 0; i < n && groupCtx.Err() == nil; i++ {
		group.Go(func() error { return do(groupCtx, i) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// pause sleeps, or returns early if ctx ends, which the next request then reports.
func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
