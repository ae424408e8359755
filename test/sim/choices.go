package main

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	v1 "seatgate.dev/seatgate/api/v1"
)

// alternativesTo is up to three other choices, which may name the same pools. It may be empty.
func (w *world) alternativesTo(first []v1.PoolSeats) string {
	if !w.chance(w.alternatives) {
		return ""
	}
	choices := []string{choiceText(first)}
	for range oneOf(w, 1, 1, 2, 3) {
		needs := w.needs()
		if text := choiceText(needs[:oneOf(w, 1, len(needs))]); !slices.Contains(choices, text) {
			choices = append(choices, text)
		}
	}
	return strings.Join(choices[1:], "; ")
}

func choiceText(needs []v1.PoolSeats) string {
	var entries []string
	for _, need := range needs {
		entries = append(entries, need.Pool+"="+strconv.Itoa(int(need.Seats)))
	}
	slices.Sort(entries)
	return strings.Join(entries, ",")
}

// raceForChoice makes pods whose first choice comes to fit just as they arrive. Managers that hear of the
// two in different orders choose differently, for one pod or for the pods of one group.
func (w *world) raceForChoice() {
	pools := list[*v1.SeatPool](w.store)
	if len(pools) < 2 {
		return
	}
	order := w.random.Perm(len(pools))
	first, second := pools[order[0]], pools[order[1]]
	template := w.newLicensedPod([]v1.PoolSeats{{Pool: first.Name, Seats: int32(first.Status.Available) + 1}})
	template.Annotations[v1.OrAnnotation], template.Labels[v1.GroupLabel] = second.Name+"=1", "race"
	createMember := func() { w.create(w.podLike(template)) }
	if len(w.managers) > 1 && w.chance(0.5) {
		w.splitGroup(first.Name, createMember)
		return
	}
	for range 3 {
		w.after(w.latency(), createMember)
	}
	w.after(w.latency(), func() { w.freeASeat(first.Name) })
}

// splitGroup has one manager start a group while its first choice is full. Another, which has not seen
// that, hears at once of a free seat and of two members, and may start the other member.
func (w *world) splitGroup(firstChoice string, createMember func()) {
	const long = 50 * time.Millisecond
	one, other := w.managers[0], w.managers[1]
	watchOf[*v1.SeatClaim](one).stall(long)
	watchOf[*v1.SeatPool](other).stall(long)
	pods := watchOf[*corev1.Pod](other)
	pods.stall(2 * time.Millisecond)
	createMember()
	other.after(time.Millisecond+w.upTo(900*time.Microsecond), func() {
		w.freeASeat(firstChoice)
		createMember()
		pods.relist(len(w.history))
	})
}

// holdsLaterChoice reports whether a pool holds seats for a pod whose labels do not name it.
func (w *world) holdsLaterChoice(name string) bool {
	pool, exists := w.store.objects[key{reflect.TypeFor[*v1.SeatPool](), "", name}].(*v1.SeatPool)
	return exists && slices.ContainsFunc(pool.Status.Ledger.Holds, func(hold v1.Hold) bool {
		pod := w.store.objects[key{reflect.TypeFor[*corev1.Pod](), hold.Namespace, hold.Name}]
		return hold.Kind == v1.KindPod && hold.Claim == "" && pod != nil && pod.GetLabels()[v1.PoolLabelPrefix+name] == ""
	})
}

func (w *world) freeASeat(name string) {
	for _, claim := range list[*v1.SeatClaim](w.store) {
		if slices.ContainsFunc(claim.Status.Granted, func(grant v1.Grant) bool { return grant.Pool == name }) {
			_ = w.store.delete(keyOf(claim), "")
			return
		}
	}
	_, _ = update(w.store, "", name, "", func(pool *v1.SeatPool) { pool.Spec.Seats++ })
}
