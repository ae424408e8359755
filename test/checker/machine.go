package checker

import (
	"maps"
	"math"
	"slices"
	"time"

	v1 "seatgate.dev/seatgate/api/v1"
)

// A placement is the machine that a claim is counted on, by pool. It is "" where the seats are its own.
type placement map[string]string

func placementOf(list []v1.Grant) placement {
	placed := placement{}
	for _, entry := range list {
		placed[entry.Pool] = entry.Machine
	}
	return placed
}

func (r *request) onMachine() bool {
	return exists(maps.Values(r.placed), func(machine string) bool { return machine != "" })
}

// machineIn is where a pool with this spec counts a request. Only a first grant goes by the specs.
func (r *request) machineIn(pool string, spec *v1.SeatPoolSpec) string {
	if machine, granted := r.placed[pool]; granted {
		return machine
	}
	if spec != nil && spec.CountBy == v1.CountByMachine {
		return r.machine
	}
	return ""
}

// A machineKey names the claims that are counted once in one pool.
type machineKey struct {
	slot
	machine string
}

// specs are some versions of one pool's spec. A nil is a missing pool.
type specs []*v1.SeatPoolSpec

func specsOf(versions []version) (all specs) {
	for _, v := range versions {
		if !slices.Contains(all, v.spec) {
			all = append(all, v.spec)
		}
	}
	return all
}

// payer is whom an owner's seats on a machine count against. Subjects share a machine, under no
// subject's name, unless every one of the specs keeps them apart.
func (s specs) payer(who owner) owner {
	if slices.ContainsFunc(s, func(spec *v1.SeatPoolSpec) bool {
		return spec != nil && !(poolRules{SeatPoolSpec: spec}).hasRuleFor(who)
	}) {
		return owner{namespace: who.namespace}
	}
	return who
}

// hasRuleFor reports whether a subject has an allowance of its own, or is under a limit for subjects.
func (t poolRules) hasRuleFor(who owner) bool {
	return t.subjectLimit(who) < math.MaxInt64 || who.subject != "" &&
		slices.ContainsFunc(t.Allowances, func(a v1.Allowance) bool { return who == owner{a.Namespace, a.Subject} })
}

func (s specs) machineKey(r *request, pool, machine string) machineKey {
	return machineKey{slot{s.payer(r.owner()), pool}, machine}
}

// useUnder is a pool's use, with its machines counted as some specs say.
func (p *pool) useUnder(s specs) usage {
	most := map[machineKey]int64{}
	for r := range p.machineClaims {
		key := s.machineKey(r, p.name, r.placed[p.name])
		most[key] = max(most[key], r.has[p.name])
	}
	use := maps.Clone(p.use)
	for key, count := range most {
		use[key.owner] += count
	}
	return use
}

// replaceOnMachines counts a claim's new version in place of its old one. Either may be nil.
func (c *Checker) replaceOnMachines(before, after *request) {
	for name, machine := range before.placement() {
		p := c.pool(name)
		delete(p.machineClaims, before)
		if machine != "" && (after == nil || after.has[name] < before.has[name]) {
			p.freed = p.freed.with(c.now, release{before.owner(), before.has[name]})
		}
	}
	for name, machine := range after.placement() {
		if machine != "" {
			c.pool(name).machineClaims[after] = true
			c.holder(holderKey{namespace: after.ref.Namespace, machine: machine}).add(after.ref)
		}
	}
}

func (r *request) placement() placement {
	if r == nil {
		return nil
	}
	return r.placed
}

// possibleMachines is where a pool can have been thought to count a request, when its hold was decided.
func (c *Checker) possibleMachines(r *request, pool string) (machines []string) {
	if r.machine == "" {
		return []string{r.placed[pool]}
	}
	from := []time.Time{r.born, c.known().from}
	for name, committed := range r.commits {
		from = append(from, c.pool(name).versions[committed].known.from)
	}
	for _, spec := range specsOf(c.pool(pool).versionsDuring(span{slices.MinFunc(from, time.Time.Compare), c.now})) {
		machines = append(machines, r.machineIn(pool, spec))
	}
	return distinct(slices.Values(machines))
}

// checkPlacement checks that a first grant records the right machine, and that no later write moves it.
func (c *Checker) checkPlacement(before, after *request) {
	for _, name := range after.has.pools() {
		if possible := c.possibleMachines(before, name); !slices.Contains(possible, after.placed[name]) {
			c.report(Forbidden, "%s is counted on machine %q in pool %s, and should be on one of %q", after.ref, after.placed[name], name, possible)
		}
	}
}
