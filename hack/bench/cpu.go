package main

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// A process is idle if it uses less than idleCPU within idlePeriod.
const (
	idlePeriod = 10 * time.Millisecond
	idleCPU    = idlePeriod / 20
)

// cpuTime returns the CPU time of all of a process's threads. It reads Linux's clock for the process,
// which counts nanoseconds, where /proc and the process's own metrics count ticks of 10 ms.
func cpuTime(pid int) (time.Duration, error) {
	clock := ^int32(pid)<<3 | 2 // As clock_getcpuclockid(3) makes it.
	var used unix.Timespec
	if err := unix.ClockGettime(clock, &used); err != nil {
		return 0, fmt.Errorf("reading the CPU clock of process %d, which needs Linux: %w", pid, err)
	}
	return time.Duration(used.Nano()), nil
}

// cpuUntilIdle returns the CPU time that a process uses from the start of cause until it is idle again.
func cpuUntilIdle(ctx context.Context, pid int, cause func() error) (time.Duration, error) {
	before, err := cpuTime(pid)
	if err != nil {
		return 0, err
	}
	if err := cause(); err != nil {
		return 0, err
	}
	for last := before; ctx.Err() == nil; {
		pause(ctx, idlePeriod)
		now, err := cpuTime(pid)
		if err != nil || now-last < idleCPU {
			return now - before, err
		}
		last = now
	}
	return 0, ctx.Err()
}
