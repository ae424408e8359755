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
	// quietTime is longer than Seatgate puts off its status counts and its notices to waiters.
	quietTime = 1300 * time.Millisecond
	// newCRDTime is how long after a CRD is established the API server delays its creates on purpose.
	newCRDTime = 5 * time.Second
	// runLimit ends a run that has stalled.
	runLimit = 15 * time.Minute
)

// A bench is one suite in progress.
type bench struct {
	options
	table      *table
	kubernetes string
}

// A rig is a fresh control plane with one system on it.
type rig struct {
	*bench
	plane *controlplane.Plane
	// column is where figures are recorded.
	column string
	// process is the system's controller, if it has one. manager is the same, if that is Seatgate.
	process *controlplane.Process
	manager *controlplane.Manager
	// crdsAt is when the system's CRDs were installed, if it has any.
	crdsAt time.Time

	pprofAddress, httpAddress string
}

// onFreshPlane runs work on a control plane of its own, with etcd's fsync on.
func (b *bench) onFreshPlane(ctx context.Context, column string, work func(context.Context, *rig) error) error {
	plane, err := controlplane.Start(ctx, controlplane.Options{Fsync: true})
	if err != nil {
		return err
	}
	defer plane.Stop()
	ctx, cancel := context.WithTimeout(ctx, runLimit+b.churn)
	defer cancel()
	r := &rig{bench: b, plane: plane, column: column}
	if err = r.noteVersion(ctx); err == nil {
		err = work(ctx, r)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", r.column, errors.Join(err, r.keepLog()))
	}
	return nil
}

// keepLog copies the controller's log out of the plane, for a run that failed.
func (r *rig) keepLog() error {
	if r.process == nil {
		return nil
	}
	log, err := os.ReadFile(r.process.LogPath)
	if err != nil {
		return err
	}
	path := filepath.Join(r.out, filepath.Base(r.process.LogPath))
	fmt.Fprintf(os.Stderr, "%s did not finish. Its log is in %s\n", r.column, path)
	return os.WriteFile(path, log, 0o600)
}

func (r *rig) noteVersion(ctx context.Context) error {
	body, err := r.plane.Get(ctx, "/version")
	if err != nil {
		return err
	}
	var info version.Info
	err = json.Unmarshal(body, &info)
	r.kubernetes = info.GitVersion
	return err
}

// conditions says what the figures were measured on.
func (b *bench) conditions() string {
	cpu, _ := procField("/proc/cpuinfo", "model name")
	return fmt.Sprintf("Median (least–most) of %d rounds. Size %d, %d samples, %d clients. Kubernetes %s, %s, %s/%s, %d cores. %s",
		b.rounds, b.size, b.samples, b.clients, b.kubernetes, runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), cpu)
}

func (r *rig) record(row figure, value float64) {
	fmt.Fprintf(os.Stderr, "%-12s %s: %s %s\n", r.column, row.name, format(value), row.unit)
	r.table.add(row, r.column, value)
}

// recordPeakMemory records the most memory that the controller has had resident. Only Linux tells.
func (r *rig) recordPeakMemory() {
	if r.process == nil {
		return
	}
	field, _ := procField(fmt.Sprintf("/proc/%d/status", r.process.PID()), "VmHWM")
	var kibibytes float64
	if _, err := fmt.Sscan(field, &kibibytes); err == nil {
		r.record(peakMemory, kibibytes*1024/megabyte)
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

// quiet waits until nothing has been written for a while, and returns the count of writes.
func (r *rig) quiet(ctx context.Context) (int, error) {
	last, since := -1, time.Now()
	for {
		writes, err := r.plane.Writes(ctx)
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
func (r *rig) inParallel(ctx context.Context, n int, do func(ctx context.Context, i int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(r.clients)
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
