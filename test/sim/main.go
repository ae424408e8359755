// Sim runs the controller's own Engine in a simulated cluster, under faults, and has the checker
// judge every write. A seed fixes the whole run.
package main

import (
	"flag"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
)

func main() {
	var c campaign
	flag.Uint64Var(&c.first, "seed", 1, "the first seed")
	flag.Uint64Var(&c.runs, "runs", 100_000, "how many seeds to run")
	flag.IntVar(&c.failures, "failures", 1, "stop once this many seeds have failed")
	flag.StringVar((*string)(&c.only), "only", "", "count the breaches of this one rule, such as starved")
	verbose := flag.Bool("v", false, "trace every step of the first seed, or of the first that fails")
	flag.Parse()
	debug.SetGCPercent(1600) // A run keeps little, so this costs megabytes and saves a third of the time.

	result := c.run()
	if *verbose {
		c.detail = steps
	}
	if len(result.failed) > 0 {
		fmt.Println(explain(result.failed[0], c.settings))
		for _, seed := range result.failed[1:] {
			fmt.Printf("seed %d: %s\n", seed, simulate(seed, c.settings).violations[0])
		}
	} else if *verbose {
		fmt.Println(explain(c.first, c.settings))
	}
	fmt.Printf("%s\n%d runs, %d grants, %d failed\n", result.tally, result.tally["runs"], result.tally["grants"], len(result.failed))
	if len(result.failed) > 0 {
		os.Exit(1)
	}
	if missing := result.tally.unexercised(); len(missing) > 0 {
		fmt.Printf("no run had any of %q\n", missing)
		os.Exit(1)
	}
}

// A campaign is a range of seeds.
type campaign struct {
	settings
	first, runs uint64
	failures    int
}

type result struct {
	tally  tally
	failed []uint64 // in order
}

// run spreads the seeds over the processors. Seeds start in order and all that start finish, so the
// first that fails is the same every time.
func (c campaign) run() result {
	total := result{tally: tally{}}
	var mu sync.Mutex
	record := func(seed uint64, w *world) (more bool) {
		mu.Lock()
		defer mu.Unlock()
		total.tally["runs"]++
		for name, count := range w.tally {
			total.tally[name] += count
		}
		if w.failed() {
			total.failed = append(total.failed, seed)
		}
		return len(total.failed) < c.failures
	}
	var started atomic.Uint64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := started.Add(1) - 1; i < c.runs && record(c.first+i, simulate(c.first+i, c.settings)); {
				i = started.Add(1) - 1
			}
		})
	}
	workers.Wait()
	slices.Sort(total.failed)
	return total
}
