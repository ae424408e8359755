package main

import (
	"errors"
	"flag"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxCount bounds every size, so that a typing error cannot fill the disk.
const maxCount = 500_000

type options struct {
	suites, systems, scenarios, loads, shapes, disturbances, strains, features, interfaces choice

	rounds, size, samples, clients, casWorkers         int
	holders, waiters, pools, unlicensed, leases, drain int
	churn, window                                      time.Duration

	kueue, kueueManifests string
	baseline, out         string
	profile               bool
}

func parseOptions(args []string) (options, error) {
	var o options
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	o.bindChoices(flags)
	o.bindSizes(flags)
	flags.StringVar(&o.kueue, "kueue", "", "path of Kueue's manager binary")
	flags.StringVar(&o.kueueManifests, "kueue-manifests", "", "path of Kueue's release manifests, or of its config/default kustomization")
	flags.Func("baseline", "`path` of another manager binary, to measure beside the checkout's in peers, shapes and isolation", func(path string) (err error) {
		o.baseline, err = exec.LookPath(path)
		return err
	})
	flags.StringVar(&o.out, "out", "dist/bench", "directory for tables, the chart and profiles")
	flags.BoolVar(&o.profile, "profile", false, "take CPU profiles of Seatgate and the API server, which slows both")
	switch err := flags.Parse(args); {
	case err != nil:
		return o, err
	case flags.NArg() > 0:
		return o, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case (o.kueue == "") != (o.kueueManifests == ""):
		return o, errors.New("-kueue and -kueue-manifests go together")
	case o.churn < time.Second || o.churn > time.Hour:
		return o, errors.New("-churn must be from 1s to 1h")
	case o.window < time.Second || o.window > time.Minute:
		return o, errors.New("-window must be from 1s to 1m")
	}
	return o, nil
}

func (o *options) bindChoices(flags *flag.FlagSet) {
	bind := func(c *choice, name, usage string, all []string) {
		*c = choice{all: all, chosen: all}
		flags.Var(c, name, usage+": all, or some of "+strings.Join(all, ","))
	}
	bind(&o.suites, "suites", "what to run", namesOf(suites(), func(s suite) string { return s.name }))
	bind(&o.systems, "systems", "in peers", namesOf(peers(), func(s system) string { return s.name }))
	bind(&o.scenarios, "scenarios", "in peers and features", namesOf(scenarios(), scenario.label))
	bind(&o.loads, "loads", "in scale", namesOf(o.scaleLoads(), func(l load) string { return l.name }))
	bind(&o.shapes, "shapes", "in shapes", namesOf(shapes(), func(s shape) string { return s.name }))
	bind(&o.disturbances, "disturbances", "in isolation", namesOf(disturbances(), func(d disturbance) string { return d.name }))
	bind(&o.strains, "strains", "in strain", namesOf(strains(), measurement.label))
	bind(&o.features, "features", "in features", namesOf(features(), func(s system) string { return s.name }))
	bind(&o.interfaces, "interfaces", "in interfaces", namesOf(interfaces(), measurement.label))
	o.suites.chosen = []string{"peers"}
	flags.Lookup("suites").DefValue = o.suites.String()
}

func (o *options) bindSizes(flags *flag.FlagSet) {
	bind := func(n *int, name string, value int, usage string) {
		*n = value
		flags.Var((*count)(n), name, usage)
	}
	bind(&o.rounds, "rounds", 3, "times to measure each figure")
	bind(&o.size, "size", 1000, "requests in a burst or a drain")
	bind(&o.samples, "samples", 30, "single requests, or hand-offs, to take a median of")
	bind(&o.clients, "clients", 32, "requests sent at once")
	bind(&o.casWorkers, "cas-workers", 4, "claims that the cas system serves at once")
	bind(&o.holders, "holders", 50_000, "pods that hold a seat, in scale")
	bind(&o.waiters, "waiters", 20_000, "pods that wait, in scale and shapes")
	bind(&o.pools, "pools", 1000, "other pools in scale, and feature pools in isolation")
	bind(&o.unlicensed, "unlicensed", 10_000, "pods that need no licence, in scale")
	bind(&o.leases, "leases", 2000, "claims that renew their lease, in strain")
	bind(&o.drain, "drain", 3000, "pods that drain on pool A, in isolation")
	flags.DurationVar(&o.window, "window", 12*time.Second, "longest time to send requests for, and to wait for one, in isolation")
	flags.DurationVar(&o.churn, "churn", 10*time.Minute, "length of the churn, in strain")
}

func namesOf[T any](items []T, name func(T) string) (names []string) {
	for _, item := range items {
		names = append(names, name(item))
	}
	return names
}

// A choice is a flag that picks some of a list of names.
type choice struct{ all, chosen []string }

func (c *choice) has(name string) bool { return slices.Contains(c.chosen, name) }

func (c *choice) String() string { return strings.Join(c.chosen, ",") }

func (c *choice) Set(value string) error {
	if c.chosen = strings.Split(value, ","); value == "all" {
		c.chosen = c.all
	}
	for _, name := range c.chosen {
		if !slices.Contains(c.all, name) {
			return fmt.Errorf("%q is not one of %s", name, strings.Join(c.all, ", "))
		}
	}
	return nil
}

// A count is a flag for a size.
type count int

func (c *count) String() string { return strconv.Itoa(int(*c)) }

func (c *count) Set(value string) error {
	n, err := strconv.Atoi(value)
	if err != nil || n < 1 || n > maxCount {
		return fmt.Errorf("must be a whole number from 1 to %d", maxCount)
	}
	*c = count(n)
	return nil
}
