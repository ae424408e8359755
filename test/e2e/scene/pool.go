package scene

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	v1 "seatgate.dev/seatgate/api/v1"
)

// Pool is a SeatPool, which need not exist.
type Pool struct {
	Name string
	s    *Scene
}

// Pool creates a pool from a spec in YAML, and waits until the operator has seen it.
func (s *Scene) Pool(spec string) Pool {
	s.t.Helper()
	pool := s.PoolNamed(s.NextName())
	pool.Create(spec)
	pool.Status()
	return pool
}

// PoolNamed refers to a pool and creates nothing.
func (s *Scene) PoolNamed(name string) Pool { return Pool{Name: name, s: s} }

func (p Pool) object() *v1.SeatPool { return &v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: p.Name}} }

// Create creates the pool from a spec in YAML.
func (p Pool) Create(spec string) {
	p.s.t.Helper()
	pool := p.object()
	p.s.Must(yaml.UnmarshalStrict([]byte(spec), &pool.Spec))
	p.s.Create(pool)
}

// Edit merges YAML into the pool's spec, and waits until the operator has seen that.
func (p Pool) Edit(spec string) {
	p.s.t.Helper()
	p.s.Patch(p.object(), "spec: "+spec)
	p.Status()
}

// Delete deletes the pool.
func (p Pool) Delete() {
	p.s.t.Helper()
	p.s.Delete(p.object())
}

// Seats is a request for seats of this pool.
func (p Pool) Seats(n int32) Need { return Need{Pool: p.Name, Seats: n} }

// Status returns the pool's status once it describes the current spec.
func (p Pool) Status() v1.SeatPoolStatus {
	p.s.t.Helper()
	return p.await(func(v1.SeatPoolStatus) error { return nil })
}

// Counts waits until the pool shows these counts and has no grant in flight.
func (p Pool) Counts(used, waiting int64) v1.SeatPoolStatus {
	p.s.t.Helper()
	return p.await(func(got v1.SeatPoolStatus) error {
		return Expect(got.Used == used && got.Waiting == waiting && len(got.Ledger.Holds) == 0,
			"pool %s: %d used, %d waiting, %d holds; want %d, %d, 0", p.Name, got.Used, got.Waiting, len(got.Ledger.Holds), used, waiting)
	})
}

// Is waits until a condition is true for a reason, and returns its message.
func (p Pool) Is(condition, reason string) string {
	p.s.t.Helper()
	return p.condition(condition, metav1.ConditionTrue, reason)
}

// IsNot waits until a condition is false for a reason, and returns its message.
func (p Pool) IsNot(condition, reason string) string {
	p.s.t.Helper()
	return p.condition(condition, metav1.ConditionFalse, reason)
}

func (p Pool) condition(condition string, status metav1.ConditionStatus, reason string) string {
	p.s.t.Helper()
	got := p.await(func(got v1.SeatPoolStatus) error {
		c := meta.FindStatusCondition(got.Conditions, condition)
		return Expect(c != nil && c.Status == status && c.Reason == reason, "pool %s: want %s=%s (%s), got %v", p.Name, condition, status, reason, c)
	})
	return meta.FindStatusCondition(got.Conditions, condition).Message
}

func (p Pool) await(check func(v1.SeatPoolStatus) error) (status v1.SeatPoolStatus) {
	p.s.t.Helper()
	p.s.Eventually(func() error {
		pool := p.object()
		if err := p.s.Reload(pool); err != nil {
			return err
		}
		status = pool.Status
		if err := Expect(status.ObservedGeneration == pool.Generation, "pool %s: generation %d is not yet observed", p.Name, pool.Generation); err != nil {
			return err
		}
		return check(status)
	})
	return status
}
