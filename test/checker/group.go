package checker

import (
	"fmt"
	"maps"
	"slices"
)

// groupOf is what a pod has in common with the others of its group, apart from the namespace.
func groupOf(label, subject string, choices []seats) string {
	if label == "" {
		return ""
	}
	return fmt.Sprintf("%q %q %v", label, subject, choices)
}

// runsOn reports whether a member that others may join holds just these seats.
func (m members) runsOn(choice seats) bool {
	return slices.ContainsFunc(m, func(r *request) bool { return maps.Equal(r.joinable, choice) })
}

// groupChoice is the index of the one choice that a group's new pods have, or -1. A published grant counts
// before a hold, or a gate lifted by hand.
func (m members) groupChoice(choices []seats) int {
	first := func(isOn func(r *request, choice seats) bool) int {
		return slices.IndexFunc(choices, func(choice seats) bool {
			return slices.ContainsFunc(m, func(r *request) bool { return isOn(r, choice) })
		})
	}
	if i := first(func(r *request, choice seats) bool { return len(r.marked) > 0 && maps.Equal(r.joinable, choice) }); i >= 0 {
		return i
	}
	return first(func(r *request, choice seats) bool {
		return maps.Equal(r.joinable, choice) || maps.Equal(r.heldOn, choice)
	})
}

// elders are the members of a pod's group that could be joined for all its life. A watch is in order,
// so every manager that knows of the pod knows of them, whatever its lag.
func (c *Checker) elders(r *request) members {
	if r.group == "" {
		return nil
	}
	return c.members(r.holderKey()).joinableSince(r.born)
}

// checkGroup checks that a pod which had a group to join has joined it.
func (c *Checker) checkGroup(r *request) {
	if slices.ContainsFunc(c.members(r.holderKey()), func(other *request) bool { return len(other.joinable) > 0 && !maps.Equal(other.has, r.has) }) {
		c.counts.SplitGroups++
	}
	for _, elder := range slices.DeleteFunc(c.elders(r), func(elder *request) bool { return len(elder.marked) == 0 }) {
		if r.choiceOf(r.has) > r.choiceOf(elder.has) || !c.fellowsSince(r, "", r.born).runsOn(r.has) {
			c.report(Forbidden, "%s was granted %v, though its group runs on %v", r.ref, r.has, elder.has)
			return
		}
		if maps.Equal(elder.has, r.has) && r.markedAt.After(elder.markedAt) {
			c.report(Forbidden, "%s is marked as of %s, though its group has run since %s", r.ref, r.markedAt, elder.markedAt)
			return
		}
	}
}
