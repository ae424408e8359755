package scheduler_test

import (
	"testing"
	"time"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

func TestAHolderThatHasGoneLeavesNoTimerToChargeItsSuccessorTwice(t *testing.T) {
	c := newCluster()
	c.setPool("a", v1.SeatPoolSpec{Seats: 3})
	claim := &v1.SeatClaim{ObjectMeta: c.meta("cae", "ws-114"), Spec: v1.SeatClaimSpec{Pool: "a"}}
	emptied := scheduler.FromClaim(claim)
	emptied.GrantedAt, emptied.Asking = c.now, false
	c.SetRequest(emptied)
	c.setClaim(claim)
	c.settle()
	c.SetTime(c.now.Add(48 * time.Hour))
	if used := c.Summarize("a").Used; used != 1 {
		t.Errorf("one claim of one seat uses %d", used)
	}
}
