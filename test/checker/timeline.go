package checker

import (
	"iter"
	"maps"
	"slices"
	"time"
)

// A timeline is the values that something has had, oldest first. It starts as the zero value.
type timeline[T any] []change[T]

type change[T any] struct {
	at    time.Time
	value T
}

func (t timeline[T]) with(at time.Time, value T) timeline[T] {
	return append(t, change[T]{at, value})
}

func (t timeline[T]) latest() (value T) {
	if len(t) > 0 {
		value = t[len(t)-1].value
	}
	return value
}

// during yields every value that was current at some time in the span, newest first.
func (t timeline[T]) during(s span) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, change := range slices.Backward(t) {
			if !change.at.After(s.to) && (!yield(change.value) || change.at.Before(s.from)) {
				return
			}
		}
		var zero T
		yield(zero)
	}
}

// since is the changes made at or after a time.
func (t timeline[T]) since(from time.Time) timeline[T] {
	first, _ := slices.BinarySearchFunc(t, from, func(c change[T], at time.Time) int { return c.at.Compare(at) })
	return t[first:]
}

// A span is a stretch of time, both ends included.
type span struct{ from, to time.Time }

func (s span) contains(t time.Time) bool { return !t.Before(s.from) && !t.After(s.to) }

func (s span) widened(by time.Duration) span { return span{s.from.Add(-by), s.to.Add(by)} }

// exists reports whether any value passes the test.
func exists[T any](values iter.Seq[T], test func(T) bool) bool {
	for value := range values {
		if test(value) {
			return true
		}
	}
	return false
}

// withEntry is a copy of a map, with one entry set.
func withEntry[M ~map[string]V, V any](m M, key string, value V) M {
	longer := M{}
	maps.Copy(longer, m)
	longer[key] = value
	return longer
}

// distinct collects each value once, in the order that they first come.
func distinct[T comparable](values iter.Seq[T]) (all []T) {
	for value := range values {
		if !slices.Contains(all, value) {
			all = append(all, value)
		}
	}
	return all
}
