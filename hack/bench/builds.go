package main

import "context"

// A build is a manager binary to measure.
type build struct{ name, path string }

// checkout has no path, since the control plane builds it.
var checkout = build{name: "seatgate"}

// builds returns the checkout's manager, and the baseline if there is one.
func (o *options) builds() []build {
	builds := []build{checkout}
	if o.baseline != "" {
		builds = append(builds, build{"baseline", o.baseline})
	}
	return builds
}

// figure names a row for this build, in a table whose columns are taken by something else.
func (b build) figure(f figure) figure { return figure{b.name + ": " + f.name, f.unit} }

// baselinePods is the seatgate system, run by the -baseline binary.
func baselinePods() system {
	s := seatgatePods("baseline")
	s.start = func(ctx context.Context, c *cluster) error {
		c.managerOptions.Binary = c.baseline
		return startSeatgate(ctx, c)
	}
	return s
}
