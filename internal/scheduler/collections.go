package scheduler

// An index is a set of values under each key. It drops a key with its last value, so it does not
// grow with churn.
type index[K, V comparable] map[K]map[V]bool

func (x index[K, V]) set(key K, value V, present bool) {
	if present && x[key] == nil {
		x[key] = map[V]bool{}
	}
	if present {
		x[key][value] = true
		return
	}
	delete(x[key], value)
	if len(x[key]) == 0 {
		delete(x, key)
	}
}

// bump adds to a counter, and drops it at zero.
func bump[K comparable](counters map[K]int64, key K, by int64) {
	counters[key] += by
	if counters[key] == 0 {
		delete(counters, key)
	}
}
