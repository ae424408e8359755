package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
)

const (
	smallSize    = 10
	pluginRuns   = 5
	outsideSeats = 3
)

// An invocation is one run of the plugin, and a piece of the output that shows it did its work.
type invocation struct {
	heading string
	args    []string
	input   string
	want    string
}

// plugin times whole runs of kubectl-seats, first on a small pool and then on a large one.
func plugin(ctx context.Context, c *cluster) error {
	for _, n := range slices.Compact([]int{min(smallSize, c.size), c.size}) {
		if err := c.timeVerbs(ctx, n); err != nil {
			return err
		}
	}
	return nil
}

func (c *cluster) timeVerbs(ctx context.Context, n int) error {
	t, err := c.openFullPool(ctx, n)
	if err != nil {
		return err
	}
	last, queue := requestName(int(t.asked.Load())), fmt.Sprintf(", %d holders and as many waiters", n)
	for _, run := range []invocation{
		{heading: "status POOL" + queue, args: []string{"status", t.pool}, want: "request-"},
		{heading: "why" + queue, args: []string{"why", "seatclaim/" + last, "--namespace=" + t.namespace}, want: v1.ReasonPoolExhausted},
		{heading: fmt.Sprintf("import, %d features", n), args: []string{"import", "-"}, input: licenseFile(n), want: fmt.Sprintf("name: feature%d\n", n)},
	} {
		if err := c.recordInvocation(ctx, run); err != nil {
			return err
		}
	}
	return t.timeReport(ctx, n)
}

// openFullPool makes a pool with n holders, on machines 1 to n, and n waiters.
func (c *cluster) openFullPool(ctx context.Context, n int) (*tenant, error) {
	s := seatgateClaims()
	s.request = func(pool string, i int) client.Object {
		return &v1.SeatClaim{Spec: v1.SeatClaimSpec{Pool: pool, Machine: machine(i)}}
	}
	t, err := c.newTenant(ctx, s, fmt.Sprintf("plugin%d", n), n-1)
	if err != nil {
		return nil, err
	}
	if _, err := t.timeGrants(ctx, n-1, func() error { return t.askMany(ctx, n-1) }); err != nil {
		return nil, err
	}
	if err := t.askMany(ctx, n); err != nil {
		return nil, err
	}
	_, err = c.awaitQuiet(ctx)
	return t, cmp.Or(err, t.check(n))
}

// timeReport reports a checkout by each holder, and a few by other machines.
func (t *tenant) timeReport(ctx context.Context, n int) error {
	if err := setPool(ctx, t.plane, t.pool, v1.SeatPoolSpec{Seats: int32(n), Server: &v1.LicenseServer{Feature: t.pool}}); err != nil {
		return err
	}
	return t.recordInvocation(ctx, invocation{
		heading: fmt.Sprintf("report, %d holders", n),
		args:    []string{"report", "-", "--output=yaml"},
		input:   serverStatus(t.pool, n+outsideSeats),
		want:    fmt.Sprintf("outside: %d\n", outsideSeats),
	})
}

func (c *cluster) recordInvocation(ctx context.Context, run invocation) error {
	binary, err := c.plane.Build(ctx, "kubectl-seats")
	if err != nil {
		return err
	}
	var times series
	for range pluginRuns {
		cmd := exec.CommandContext(ctx, binary, append(run.args, "--cache-dir="+c.plane.Dir)...)
		cmd.Env, cmd.Stdin = append(os.Environ(), "KUBECONFIG="+c.plane.Kubeconfig), strings.NewReader(run.input)
		started := time.Now()
		output, err := cmd.CombinedOutput()
		times = append(times, milliseconds(time.Since(started)))
		if err != nil || !strings.Contains(string(output), run.want) {
			return errors.Join(err, fmt.Errorf("%s should print %q, and printed:\n%.2000s", run.heading, run.want, output))
		}
	}
	c.record(figure{"kubectl seats " + run.heading, "ms"}, times.median())
	return nil
}

func licenseFile(features int) string {
	var text strings.Builder
	text.WriteString("SERVER lic1 0a1b2c3d4e5f 27000\nVENDOR acmelm\n")
	for i := 1; i <= features; i++ {
		fmt.Fprintf(&text, "FEATURE feature%d acmelm 4.0 permanent %d SIGN=5EC0DE01\n", i, i)
		fmt.Fprintf(&text, "INCREMENT feature%d acmelm 4.0 31-dec-2099 8 SIGN=5EC0DE02\n", i)
	}
	return text.String()
}

func serverStatus(feature string, checkouts int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "License server status: 27000@lic1\n    acmelm: UP v11.19.6\n"+
		"Users of %s:  (Total of %d licenses issued;  Total of %[2]d licenses in use)\n", feature, checkouts)
	for i := 1; i <= checkouts; i++ {
		fmt.Fprintf(&text, "    user %s /dev/tty (v4.0) (lic1/27000 %d), start Sat 1/2 8:05\n", machine(i), i)
	}
	return text.String()
}
