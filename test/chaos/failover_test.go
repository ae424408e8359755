package main

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
)

// The test logs how long each failover took; run it with -v for the figures.
func TestGrantsResumeAndAdmissionAnswersWhenTheLeaderEnds(t *testing.T) {
	ctx := t.Context()
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: controlplane.Namespace, Name: "seatgate"}}
	must(t, client.IgnoreNotFound(plane.Client.Delete(ctx, lease))) // An earlier test's leader may have died with it.
	must(t, plane.Client.Create(ctx, &v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: "failover"}, Spec: v1.SeatPoolSpec{Seats: 10}}))
	managers := &fleet{plane: plane}
	t.Cleanup(managers.kill)

	for _, ending := range []struct {
		name string
		end  func(*controlplane.Manager)
	}{{"clean-exit", (*controlplane.Manager).Stop}, {"death", (*controlplane.Manager).Kill}} {
		leader, err := managers.leader(ctx)
		must(t, err)
		awaitGrant(t, "before-"+ending.name)
		admissions := probeAdmission(ctx)

		began := time.Now()
		ending.end(leader)
		awaitGrant(t, "after-"+ending.name)
		t.Logf("%s: the next grant came after %.1f s", ending.name, time.Since(began).Seconds())

		answered, err := admissions()
		if answered == 0 || err != nil {
			t.Errorf("%s: admission answered %d times, and failed with %v", ending.name, answered, err)
		}
	}
}

func awaitGrant(t *testing.T, name string) {
	t.Helper()
	claim := &v1.SeatClaim{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}, Spec: v1.SeatClaimSpec{Pool: "failover"}}
	must(t, plane.Client.Create(t.Context(), claim))
	awaitPhase(t, claim, v1.PhaseGranted)
}

func awaitPhase(t *testing.T, claim *v1.SeatClaim, phase v1.ClaimPhase) {
	t.Helper()
	controlplane.Eventually(t, func() error {
		if err := plane.Client.Get(t.Context(), client.ObjectKeyFromObject(claim), claim); err != nil || claim.Status.Phase == phase {
			return err
		}
		return fmt.Errorf("claim %s is %s, want %s", claim.Name, claim.Status.Phase, phase)
	})
}

// probeAdmission takes licensed pods through admission, one after another, until stop is called.
// Only a call that is in the leader's hands as it ends may fail, so two failures are an outage.
func probeAdmission(ctx context.Context) (stop func() (answered int, err error)) {
	probing, cancel := context.WithCancel(ctx)
	var answered int
	var failures []error
	done := make(chan struct{})
	go func() {
		defer close(done)
		for ; answered+len(failures) == 0 || probing.Err() == nil; pause(probing, 20*time.Millisecond) {
			pod := controlplane.NewPod("default", "probe", map[string]string{v1.PoolLabelPrefix + "failover": "1"})
			if err := plane.Client.Create(ctx, pod, client.DryRunAll); err != nil {
				failures = append(failures, err)
			} else {
				answered++
			}
		}
	}()
	return func() (int, error) {
		cancel()
		<-done
		if len(failures) <= 1 {
			return answered, nil
		}
		return answered, errors.Join(failures...)
	}
}
