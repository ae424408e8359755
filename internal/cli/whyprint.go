package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

func (p page) why(view whyView) error {
	for _, a := range firstOf(p, view.Answers) {
		p.row(a.headline())
		for _, line := range slices.Concat(a.reasons(), a.sharing(), a.places(), a.Notes) {
			p.row("  " + line)
		}
	}
	p.more(len(view.Answers))
	for _, pool := range view.Pools {
		p.row()
		p.detail(pool)
	}
	p.unseen(view.Unseen)
	return p.Flush()
}

func (a answer) headline() string {
	switch {
	case a.Waiting && a.Claim != "":
		return fmt.Sprintf("%s waits to run on claim %s.", a.RequestRef, a.Claim)
	case a.Waiting && len(a.Holds) > 0:
		return fmt.Sprintf("%s holds %s and waits to grow to %s.", a.RequestRef, a.Holds, a.Wants)
	case a.Waiting:
		return fmt.Sprintf("%s waits for %s.", a.RequestRef, anyOf(a.Wants, a.Or))
	case a.Claim != "" && a.Reason == v1.ReasonGranted:
		return fmt.Sprintf("%s runs on claim %s.", a.RequestRef, a.Claim)
	case len(a.Or) > 0 && len(a.Holds) > 0:
		return fmt.Sprintf("%s holds %s. It asked for %s.", a.RequestRef, a.Holds, anyOf(a.Wants, a.Or))
	case len(a.Holds) > 0:
		return fmt.Sprintf("%s holds %s.", a.RequestRef, a.Holds)
	case a.Kind == v1.KindClaim:
		return fmt.Sprintf("%s has ended, and will never be granted. Make a new claim to ask again.", a.RequestRef)
	}
	return fmt.Sprintf("%s holds no seats and is in no queue.", a.RequestRef)
}

// anyOf writes a request's choices, as "basic=1 or hpc=2,tokens=4".
func anyOf(first scheduler.Seats, or []scheduler.Seats) string {
	choices := []string{first.String()}
	for _, choice := range or {
		choices = append(choices, choice.String())
	}
	return strings.Join(choices, " or ")
}

func (a answer) reasons() (lines []string) {
	if len(a.Choices) == 0 {
		return []string{a.Reason + ": " + a.Message}
	}
	for _, choice := range a.Choices {
		lines = append(lines, fmt.Sprintf("For %s, %s: %s", choice.Seats, choice.Reason, choice.Message))
	}
	return lines
}

func (a answer) sharing() (lines []string) {
	for _, holder := range slices.Compact(slices.SortedFunc(maps.Values(a.SharedWith), refOrder)) {
		lines = append(lines, fmt.Sprintf("Its seats are shared by the members of %s.", holder))
	}
	return lines
}

func (a answer) places() (lines []string) {
	for _, pool := range slices.Sorted(maps.Keys(a.Places)) {
		lines = append(lines, fmt.Sprintf("It is number %d in the queue of pool %s.", a.Places[pool], pool))
	}
	return lines
}
