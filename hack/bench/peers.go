package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"seatgate.dev/seatgate/test/controlplane"
)

// seatResource is the extended resource that Kueue and ResourceQuota count.
const seatResource = "example.com/seat"

// A system is one way to hand out seats.
type system struct {
	name string
	// start installs it on a fresh plane.
	start func(context.Context, *cluster) error
	// setSeats creates or resizes a pool, for the namespace of the same name.
	setSeats func(ctx context.Context, plane *controlplane.Plane, pool string, seats int32) error
	// request returns the ith request for one seat, as yet with no name or namespace.
	request func(pool string, i int) client.Object
	// queues is true if the scenarios in which requests wait apply to it.
	queues bool
	// shares is true if several requests share each seat, so that there is no one next request to hand it to.
	shares bool
}

func peers() []system {
	claims := seatgateClaims()
	claims.queues = false // It is compared only with cas, which has no queue.
	return []system{floor(), perClaimCAS(), resourceQuota(), kueue(), seatgatePods("seatgate"), claims}
}

// newPod returns the pod that every system is given. Only its labels and gates differ.
func newPod(labels map[string]string) *corev1.Pod {
	pod := controlplane.NewPod("", "", labels)
	seat := corev1.ResourceList{seatResource: resource.MustParse("1")}
	pod.Spec.Containers[0].Resources = corev1.ResourceRequirements{Requests: seat, Limits: seat}
	return pod
}

// runPeers takes the systems in turn within each round, so that a busy machine slows them all alike.
func runPeers(ctx context.Context, b *bench) error {
	var failures []error
	for range b.rounds {
		for _, s := range b.chosenPeers() {
			switch {
			case ctx.Err() != nil:
			case s.name == "kueue" && b.kueue == "":
				fmt.Fprintln(os.Stderr, "Kueue is left out: give -kueue and -kueue-manifests to measure it.")
			default:
				failures = append(failures, b.onNewCluster(ctx, s.name, s.measure))
			}
		}
	}
	return errors.Join(failures...)
}

// chosenPeers puts the baseline, if there is one, right after seatgate, so that both meet the same conditions.
func (o *options) chosenPeers() (chosen []system) {
	for _, s := range peers() {
		if o.systems.has(s.name) {
			chosen = append(chosen, s)
		}
		if s.name == "seatgate" && o.baseline != "" {
			chosen = append(chosen, baselinePods())
		}
	}
	return chosen
}

func (s system) measure(ctx context.Context, c *cluster) error {
	if err := s.prepare(ctx, c); err != nil {
		return err
	}
	if err := c.runScenarios(ctx, s); err != nil {
		return err
	}
	c.recordPeakMemory()
	return nil
}

func (s system) prepare(ctx context.Context, c *cluster) error {
	if err := s.start(ctx, c); err != nil {
		return err
	}
	return c.warmUp(ctx, s)
}

func peersReport(t *table) string {
	ratios := []struct {
		row         figure
		over, under string
	}{
		{burstTime, "kueue", "seatgate"},
		{burstTime, "seatgate", "floor"},
		{burstTime, "seatgate", "baseline"},
		{burstTime, "cas", "claims"},
		{drainTime, "kueue", "seatgate"},
		{oneRequest, "kueue", "seatgate"},
		{handOffTime, "kueue", "seatgate"},
		{peakMemory, "kueue", "seatgate"},
	}
	var lines strings.Builder
	for _, ratio := range ratios {
		if value, ok := t.ratio(ratio.row, ratio.over, ratio.under); ok {
			lines.WriteString(markdownRow(ratio.row.name, ratio.over+" / "+ratio.under, format(value)))
		}
	}
	if lines.Len() == 0 {
		return t.markdown()
	}
	return t.markdown() + "\n" + markdownHeader("Figure", "Systems", "Ratio of medians") + lines.String()
}
