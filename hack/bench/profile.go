package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"seatgate.dev/seatgate/test/controlplane"
)

// A profile's length has to be given beforehand, so one is taken in slices, which pprof merges:
//
//	go tool pprof -top dist/bench/seatgate-burst-manager-*.pprof
const profilePath = "/debug/pprof/profile?seconds=2"

// startProfiles profiles Seatgate and the API server until stop is called, if -profile is set.
func (c *cluster) startProfiles(ctx context.Context, name string) (stop func()) {
	if !c.profile {
		return func() {}
	}
	sources := map[string]func() ([]byte, error){
		"apiserver": func() ([]byte, error) { return c.plane.Get(ctx, profilePath) },
	}
	if c.manager != nil {
		sources["manager"] = func() ([]byte, error) { return controlplane.Fetch(ctx, "http://"+c.pprofAddress+profilePath) }
	}
	wanted, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	for process, take := range sources {
		prefix := filepath.Join(c.out, name+"-"+process)
		running.Go(func() {
			if err := saveSlices(wanted, prefix, take); err != nil {
				fmt.Fprintf(os.Stderr, "no profile of the %s: %v\n", process, err)
			}
		})
	}
	return func() { cancel(); running.Wait() }
}

// saveSlices replaces the slices of an earlier profile, which pprof would merge in.
func saveSlices(ctx context.Context, prefix string, take func() ([]byte, error)) error {
	stale, _ := filepath.Glob(prefix + "-*.pprof")
	for _, path := range stale {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	for i := 0; ctx.Err() == nil; i++ {
		slice, err := take()
		if err != nil {
			return err
		}
		if err := os.WriteFile(fmt.Sprintf("%s-%03d.pprof", prefix, i), slice, 0o600); err != nil {
			return err
		}
	}
	return nil
}
