// Package timerqueue keeps one deadline for each of many keys. Unlike client-go's delaying queue, it
// has no goroutine and reads no clock, and a deadline can be moved later.
package timerqueue

import (
	"iter"
	"time"

	"github.com/google/btree"
)

// Queue is a set of deadlines. The zero value is empty. Either all its times must have a monotonic
// reading or none, since a step of the wall clock would reorder a mix.
type Queue[K comparable] struct {
	byKey   map[K]timer[K]
	inOrder *btree.BTreeG[timer[K]]
	serial  uint64
}

type timer[K comparable] struct {
	at     time.Time
	serial uint64
	key    K
}

// Set replaces a key's deadline. The zero time removes it.
func (q *Queue[K]) Set(key K, deadline time.Time) {
	q.Remove(key)
	if deadline.IsZero() {
		return
	}
	if q.byKey == nil {
		sooner := func(a, b timer[K]) bool { return a.at.Before(b.at) || a.at.Equal(b.at) && a.serial < b.serial }
		q.byKey, q.inOrder = map[K]timer[K]{}, btree.NewG(16, sooner)
	}
	q.serial++
	q.byKey[key] = timer[K]{deadline, q.serial, key}
	q.inOrder.ReplaceOrInsert(q.byKey[key])
}

// Remove drops a key's deadline.
func (q *Queue[K]) Remove(key K) {
	if old, ok := q.byKey[key]; ok {
		q.inOrder.Delete(old)
		delete(q.byKey, key)
	}
}

// Len returns how many keys have a deadline.
func (q *Queue[K]) Len() int { return len(q.byKey) }

// Deadline returns a key's deadline, or the zero time.
func (q *Queue[K]) Deadline(key K) time.Time { return q.byKey[key].at }

// Next returns the earliest deadline, or the zero time.
func (q *Queue[K]) Next() time.Time {
	if len(q.byKey) == 0 {
		return time.Time{}
	}
	first, _ := q.inOrder.Min()
	return first.at
}

// Due removes and yields the keys whose deadline has come, the earliest first.
func (q *Queue[K]) Due(now time.Time) iter.Seq[K] {
	return func(yield func(K) bool) {
		for len(q.byKey) > 0 && !q.Next().After(now) {
			first, _ := q.inOrder.DeleteMin()
			delete(q.byKey, first.key)
			if !yield(first.key) {
				return
			}
		}
	}
}

// Earliest returns the earliest of some deadlines, where the zero time means never.
func Earliest(deadlines ...time.Time) (earliest time.Time) {
	for _, deadline := range deadlines {
		if earliest.IsZero() || !deadline.IsZero() && deadline.Before(earliest) {
			earliest = deadline
		}
	}
	return earliest
}
