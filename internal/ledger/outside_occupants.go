package ledger

import (
	"k8s.io/apimachinery/pkg/types"

	v1 "seatgate.dev/seatgate/api/v1"
)

// Occupant is what a pool's seats are counted under: a pod with seats of its own, or a claim's
// name together with the pods that run on it.
type Occupant struct {
	v1.RequestRef
	Seats int64
	// Pods is how many pods run on a claim.
	Pods int
	// Hosts are where it checks its seats out from.
	Hosts []string
}

// Occupants returns each pool's occupants, in no order. Their seats add up to the pool's use.
// hosts has each pod's host name and each claim's machine.
func (b *Book) Occupants(hosts map[v1.RequestRef]string) map[string][]Occupant {
	byPool := map[string][]Occupant{}
	for ref, r := range b.requests {
		if _, onClaim := r.familyName(); onClaim {
			continue
		}
		for _, part := range r.Has {
			byPool[part.Pool] = append(byPool[part.Pool], Occupant{RequestRef: ref, Seats: int64(part.Seats), Hosts: []string{hosts[ref]}})
		}
	}
	for name, f := range b.families {
		occupant := f.occupant(name, hosts)
		for pool, seats := range f.seatsByPool() {
			occupant.Seats = seats
			byPool[pool] = append(byPool[pool], occupant)
		}
	}
	return byPool
}

func (f *family) occupant(name types.NamespacedName, hosts map[v1.RequestRef]string) Occupant {
	ref := v1.RequestRef{Kind: v1.KindClaim, Namespace: name.Namespace, Name: name.Name}
	occupant := Occupant{RequestRef: ref, Pods: len(f.running), Hosts: []string{hosts[ref]}}
	for _, pod := range f.running {
		occupant.Hosts = append(occupant.Hosts, hosts[pod.RequestRef])
	}
	return occupant
}

func (f *family) seatsByPool() map[string]int64 {
	seats := map[string]int64{}
	f.eachStake(func(s stake) { bump(seats, s.pool, f.use(s)) })
	return seats
}
