package scheduler

import (
	"cmp"
	"maps"
	"slices"
	"time"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/timerqueue"
)

const (
	// expiryWarning is how far ahead a drop in capacity makes a pool Expiring.
	expiryWarning     = 30 * 24 * time.Hour
	defaultStaleAfter = 5 * time.Minute
)

// A period is a stretch of time in which no add-on starts or expires.
type period struct {
	from  time.Time
	seats int64
}

func periodsOf(spec *v1.SeatPoolSpec) []period {
	changes := map[time.Time]int64{{}: int64(spec.Seats)}
	for _, addOn := range spec.AddOns {
		starts, _ := addOn.Starts.Time() // The zero time if absent.
		changes[starts.UTC()] += int64(addOn.Seats)
		if expires, dated := addOn.Expires.Time(); dated {
			changes[expires.UTC()] -= int64(addOn.Seats)
		}
	}
	var periods []period
	var seats int64
	for _, from := range slices.SortedFunc(maps.Keys(changes), time.Time.Compare) {
		seats += changes[from]
		periods = append(periods, period{from, seats})
	}
	return periods
}

// capacity is what a pool has to give at one instant.
type capacity struct {
	seats, headroom, outside int64
	// stale is true if the pool needs a report and has no fresh one.
	stale bool
	// nextDrop is the first later period with fewer seats, if there is one.
	nextDrop period
	// until is the next instant at which time alone changes any of this, or the pool's conditions.
	until time.Time
}

func (r *rules) capacityAt(now time.Time, report *v1.SeatReportSpec) capacity {
	periods := r.periods
	for len(periods) > 1 && !periods[1].from.After(now) {
		periods = periods[1:]
	}
	c := capacity{seats: periods[0].seats}
	if len(periods) > 1 {
		c.endsBy(periods[1].from, now)
	}
	if i := slices.IndexFunc(periods, func(later period) bool { return later.seats < c.seats }); i >= 0 {
		c.nextDrop = periods[i]
		c.endsBy(c.nextDrop.from.Add(-expiryWarning), now)
	}
	if r.Server != nil {
		c.applyReport(r, report, now)
	}
	return c
}

func (c *capacity) applyReport(r *rules, report *v1.SeatReportSpec, now time.Time) {
	c.headroom = int64(r.Server.Headroom)
	c.stale = true
	if report == nil {
		return
	}
	c.seats = min(c.seats, int64(report.Issued))
	c.outside = int64(report.Outside)
	// A report from the far future came from a wrong clock, and would otherwise never go stale.
	observed, _ := report.ObservedAt.Time()
	from, to := observed.Add(-r.staleAfter()), observed.Add(r.staleAfter())
	c.stale = now.Before(from) || !now.Before(to)
	c.endsBy(from, now)
	c.endsBy(to, now)
}

func (r *rules) staleAfter() time.Duration {
	return cmp.Or(r.Server.StaleAfter.Value(), defaultStaleAfter)
}

func (c *capacity) endsBy(instant, now time.Time) {
	if instant.After(now) {
		c.until = timerqueue.Earliest(c.until, instant)
	}
}

// forCluster is the seats that this cluster may hold.
func (c *capacity) forCluster() int64 {
	return c.seats - c.headroom - c.outside
}
