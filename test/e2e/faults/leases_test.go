package faults_test

import (
	"fmt"
	"testing"
	"time"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
	"seatgate.dev/seatgate/test/e2e/scene"
)

func TestARestartDoesNotStartADeadHoldersLeaseAgain(t *testing.T) {
	t.Parallel()
	s := scene.New(t, scene.OwnPlane(t))
	s.Must(s.Plane.Install(t.Context()))
	manager := s.StartManager(controlplane.ManagerOptions{})
	pool := s.Pool(`{seats: 3}`)
	dead, alive := s.Ask(pool.Seats(1).Leased("30s")).Granted(), s.Ask(pool.Seats(1).Leased("30s")).Granted()
	s.Eventually(func() error {
		return scene.Expect(dead.Claim().Status.Renewal != nil && alive.Claim().Status.Renewal != nil, "the last renewals are not recorded")
	})
	manager.Kill()

	// Six days pass, and only one holder renews.
	for _, claim := range []scene.Request{dead, alive} {
		claim.EditStatus(fmt.Sprintf(`{renewal: {seenAt: %q}}`, v1.NewInstant(time.Now().Add(-6*24*time.Hour))))
	}
	s.Patch(alive.Object(), fmt.Sprintf(`metadata: {annotations: {%s: now}}`, v1.RenewedAtAnnotation))
	s.StartManager(controlplane.ManagerOptions{})
	dead.Says(v1.ReasonLeaseExpired)

	// Had both leases started again, or neither, the other would end before a new one does.
	s.Ask(pool.Seats(1).Leased("5s")).Holds(v1.PhaseExpired, 0)
	if got := alive.Claim().Status.Phase; got != v1.PhaseGranted {
		t.Errorf("the renewed lease is %s", got)
	}
}
