package checker

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// readChoices is a pod's labels, and then its alternatives. Admission refuses what cannot be read.
func readChoices(labelled seats, or string) []seats {
	choices := []seats{labelled}
	for text := range strings.FieldsFuncSeq(or, func(r rune) bool { return r == ';' }) {
		choice := seats{}
		for entry := range strings.SplitSeq(text, ",") {
			pool, count, _ := strings.Cut(entry, "=")
			choice[strings.TrimSpace(pool)], _ = strconv.ParseInt(strings.TrimSpace(count), 10, 32)
		}
		choices = append(choices, choice)
	}
	return choices
}

func (r *request) hasAlternatives() bool { return len(r.choices) > 1 }

// choiceOf is the index of the choice that is just these seats, or -1.
func (r *request) choiceOf(given seats) int {
	return slices.IndexFunc(r.choices, func(choice seats) bool { return maps.Equal(choice, given) })
}

// names reports whether any of a request's choices has a pool.
func (r *request) names(pool string) bool {
	return slices.ContainsFunc(r.choices, func(choice seats) bool { return choice[pool] > 0 })
}

// choosing is a request for just one of r's choices.
func (r *request) choosing(choice seats) *request {
	if !r.hasAlternatives() {
		return r
	}
	narrowed := *r
	narrowed.wants, narrowed.choices = choice, []seats{choice}
	return &narrowed
}

// openChoices is a request for each choice that r can be given now, in order.
func (q *queue) openChoices(r *request) (open []*request) {
	if _, hasPriority := q.classes.priority(r); !r.waiting || r.onClaim != "" || r.setAside || !hasPriority {
		return nil
	}
	choices := r.choices
	if i := q.holders[r.holderKey()].groupChoice(choices); r.group != "" && i >= 0 {
		choices = choices[i : i+1]
	}
	for _, choice := range choices {
		if one := r.choosing(choice); q.isServed(one) && !q.awaitsFellow(one) {
			open = append(open, one)
		}
	}
	return open
}

// keptChoice is the one of some choices, none of which fits, that seats are kept for. It may be nil.
func (q *queue) keptChoice(choices []*request) *request {
	for _, r := range choices {
		steps := q.steps(r)
		switch {
		case r.fail, q.tooLarge(r, steps):
		case slices.ContainsFunc(steps, func(s step) bool { return q.shutOut(r, s) }):
			return nil
		case q.servable(r, steps) && !slices.ContainsFunc(steps, func(s step) bool { return !q.pools[s.pool].ordered() && q.short(r, s) }):
			return r
		}
	}
	return nil
}

// tooLarge reports whether a request would be short of seats even if nobody held any, here or outside.
func (q *queue) tooLarge(r *request, steps []step) bool {
	return slices.ContainsFunc(steps, func(s step) bool {
		empty := q.pools[s.pool]
		empty.outside = 0
		return !empty.withinSeats(usage{r.owner(): r.wants[s.pool]}, r.owner())
	})
}

// checkChoice checks that a pod with seats of its own is marked with one of its choices.
func (c *Checker) checkChoice(r *request) {
	switch choice := r.choiceOf(r.marked); {
	case choice < 0:
		c.report(Forbidden, "%s asks for one of %v and is marked %v", r.ref, r.choices, r.marked)
	case choice > 0:
		c.counts.LaterChoices++
	}
}
