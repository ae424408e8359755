package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/duration"

	v1 "seatgate.dev/seatgate/api/v1"
)

const barWidth = 20

// page writes views for people. Nothing is complete until Flush.
type page struct {
	table
	now time.Time
	// limit is the most rows of one list, or 0 for all.
	limit int
}

func newPage(w io.Writer, now time.Time, limit int) page {
	return page{newTable(w), now, limit}
}

func (p page) linef(format string, args ...any) {
	p.row(fmt.Sprintf(format, args...))
}

// section writes a table after an empty line, unless it has no rows.
func section[T any](p page, heading []string, items []T, cells func(T) []string) {
	if len(items) == 0 {
		return
	}
	p.row()
	p.row(heading...)
	for _, item := range firstOf(p, items) {
		p.row(cells(item)...)
	}
	p.more(len(items))
}

func firstOf[T any](p page, items []T) []T {
	if p.limit > 0 && len(items) > p.limit {
		return items[:p.limit]
	}
	return items
}

func (p page) more(total int) {
	if p.limit > 0 && total > p.limit {
		p.linef("and %d more; --limit=0 shows all", total-p.limit)
	}
}

// overview writes a row for each pool, and then what needs attention in any of them.
func (p page) overview(pools []poolView) {
	var attention [][]string
	p.row("POOL", "USAGE", "CAPACITY", "USED", "OUTSIDE", "HEADROOM", "AVAILABLE", "WAITING")
	for _, pool := range pools {
		if c := pool.Counts; c != nil {
			p.row(pool.Name, c.bar(), number(c.Capacity), number(c.Used), number(c.Outside), number(c.Headroom), number(c.Available), number(c.Waiting))
		} else {
			p.row(pool.Name, "-", "-", "-", "-", "-", "-", "-")
		}
		for _, line := range pool.attention() {
			attention = append(attention, []string{pool.Name, line})
		}
	}
	section(p, []string{"POOL", "ATTENTION"}, attention, func(cells []string) []string { return cells })
}

// attention is the pool's warnings, its idle holders and its drift, the most serious first.
func (pool poolView) attention() []string {
	lines := slices.Clone(pool.Warnings)
	for _, idle := range pool.Idle {
		lines = append(lines, idle.String()+" is idle: "+idle.Why)
	}
	for _, drift := range pool.drift() {
		lines = append(lines, drift.String()+" "+describeDrift(drift))
	}
	return lines
}

func (pool poolView) drift() []v1.Drift {
	if pool.Report == nil {
		return nil
	}
	return pool.Report.Drift
}

func describeDrift(d v1.Drift) string {
	switch {
	case d.CheckedOut == 0:
		return fmt.Sprintf("holds %d and has checked out nothing", d.Seats)
	case d.CheckedOut < d.Seats:
		return fmt.Sprintf("holds %d and has checked out only %d", d.Seats, d.CheckedOut)
	}
	return fmt.Sprintf("holds %d and has checked out %d; the excess is outside use", d.Seats, d.CheckedOut)
}

// bar draws used seats as #, outside use as + and headroom as ~. What is left, as dots, is available.
func (c *poolCounts) bar() string {
	var bar strings.Builder
	var seats int64
	for i, part := range []int64{c.Used, c.Outside, c.Headroom, c.Available} {
		seats += part
		end := min(barWidth, (seats*barWidth+c.Capacity/2)/max(1, c.Capacity))
		bar.WriteString(strings.Repeat("#+~."[i:i+1], int(end)-bar.Len()))
	}
	return fmt.Sprintf("[%-*s]", barWidth, bar.String())
}

func (p page) detail(pool poolView) {
	p.overview([]poolView{pool})
	if pool.Report != nil {
		p.row()
		p.linef("The licence server reported %d issued and %d in outside use, %s ago.", pool.Report.Issued, pool.Report.Outside, p.age(pool.Report.ObservedAt))
	}
	section(p, []string{"HOLDER", "SEATS", "SUBJECT", "MEMBERS", "AGE"}, pool.Holders, p.holderCells)
	section(p, []string{"PLACE", "WAITING", "SEATS", "PRIORITY", "AGE", "REASON"}, pool.Queue, p.waiterCells)
	section(p, []string{"ALLOWANCE", "SUBJECT", "SEATS", "DRAWN"}, pool.Allowances, allowanceCells)
	section(p, []string{"ADD-ON", "SEATS", "EXPIRES"}, pool.Expiries, func(a v1.AddOn) []string {
		return []string{a.Name, number(a.Seats), string(a.Expires)}
	})
}

func (p page) holderCells(h holderView) []string {
	return []string{h.String(), number(h.Seats), cmp.Or(h.Subject, "-"), numberOrDash(h.Pods + h.Claims), p.age(h.Since)}
}

func (p page) waiterCells(w waiterView) []string {
	seats := number(w.Seats)
	if w.Claim != "" {
		seats = "on " + w.Claim
	}
	name := w.String()
	if len(w.Members) > 1 {
		name += fmt.Sprintf(" (%d pods)", len(w.Members))
	}
	return []string{numberOrDash(w.Place), name, seats, number(w.Priority), p.age(w.Since), w.Reason}
}

func allowanceCells(a allowanceView) []string {
	drawn := "-"
	if a.Drawn != nil {
		drawn = number(*a.Drawn)
	}
	return []string{a.Namespace, cmp.Or(a.Subject, "-"), number(a.Seats), drawn}
}

func numberOrDash(n int) string {
	if n == 0 {
		return "-"
	}
	return number(n)
}

func (p page) age(since v1.Instant) string {
	if t, ok := since.Time(); ok {
		return duration.HumanDuration(max(0, p.now.Sub(t)))
	}
	return "-"
}

func (p page) unseen(unseen []string) {
	if len(unseen) > 0 {
		p.row()
		p.linef("You may not list %s.", strings.Join(unseen, ", "))
		p.row("Holders and waiters are those that you can see. Counts and reasons are the last that the operator recorded.")
	}
}
