package httpapi

import (
	"sync"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/utils/lru"
)

// The limits of one replica. An office of 200 machines behind one address, on one key, must pass
// even if each tries five times at once.
const (
	maxBodyBytes      = 16 << 10
	maxHeaderBytes    = 16 << 10
	readTimeout       = 10 * time.Second
	maxInFlight       = 2000
	requestsPerSecond = 200
	requestBurst      = 1000
	maxCallers        = 10_000

	maxTokenLength   = 128 // Of an instance or a nonce.
	maxMachineLength = 253
	minLeaseSeconds  = 5
	maxLeaseSeconds  = 24 * 60 * 60
)

// rateLimiter gives each caller a token bucket, and forgets the least recent of too many callers.
type rateLimiter struct {
	mutex   sync.Mutex
	buckets *lru.Cache
}

func newRateLimiter() *rateLimiter {
	return &rateLimiter{buckets: lru.New(maxCallers)}
}

func (r *rateLimiter) allow(caller string) bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	known, _ := r.buckets.Get(caller)
	bucket, ok := known.(*rate.Limiter)
	if !ok {
		bucket = rate.NewLimiter(requestsPerSecond, requestBurst)
		r.buckets.Add(caller, bucket)
	}
	return bucket.Allow()
}
