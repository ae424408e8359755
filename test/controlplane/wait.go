package controlplane

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// patience is long enough for a loaded machine under the race detector. Only a failure takes it.
	patience     = 2 * time.Minute
	pollInterval = 50 * time.Millisecond
)

// WaitFor calls condition until it returns nil. If that takes too long, it returns the last error.
func WaitFor(ctx context.Context, condition func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var last error
	err := wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		err := condition(ctx)
		if last == nil || ctx.Err() == nil { // An attempt that was cut short says nothing new.
			last = err
		}
		return err == nil, nil
	})
	if err != nil {
		return fmt.Errorf("%w; last: %w", context.Cause(ctx), last)
	}
	return nil
}

// TB is the part of testing.TB that Eventually needs.
type TB interface {
	Helper()
	Fatal(args ...any)
}

// Eventually fails the test unless condition comes to return nil.
func Eventually(t TB, condition func() error) {
	t.Helper()
	if err := WaitFor(context.Background(), func(context.Context) error { return condition() }); err != nil {
		t.Fatal(err)
	}
}
