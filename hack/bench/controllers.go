package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/kube"
)

const (
	// controllerVariable turns this program into the controller that it names: floor or cas.
	controllerVariable = "SEATGATE_BENCH_CONTROLLER"

	floorWorkers = 32
)

func runController(ctx context.Context, name string, opts options) error {
	restConfig, err := config.GetConfig()
	if err != nil {
		return err
	}
	mgr, err := manager.New(kube.Unthrottled(restConfig), manager.Options{
		Scheme:  kube.NewScheme(),
		Metrics: metricsserver.Options{BindAddress: "0"},
	})
	if err != nil {
		return err
	}
	switch name {
	case "floor":
		err = onCreate(mgr, &corev1.Pod{}, floorWorkers, ungate)
	case "cas":
		err = onCreate(mgr, &v1.SeatClaim{}, opts.casWorkers, compareAndSwap)
	default:
		err = fmt.Errorf("%s: no controller is called %q", controllerVariable, name)
	}
	if err != nil {
		return err
	}
	return mgr.Start(ctx)
}

// onCreate calls handle once for each new object of a kind, and again if it fails.
func onCreate[T client.Object](mgr manager.Manager, kind T, workers int, handle func(context.Context, manager.Manager, T) error) error {
	return builder.ControllerManagedBy(mgr).For(kind).
		WithOptions(controller.Options{MaxConcurrentReconciles: workers}).
		WithEventFilter(predicate.Funcs{UpdateFunc: func(event.UpdateEvent) bool { return false }}).
		Complete(reconcile.AsReconciler(mgr.GetClient(), reconcilerFunc[T](func(ctx context.Context, object T) error {
			return handle(ctx, mgr, object)
		})))
}

type reconcilerFunc[T client.Object] func(context.Context, T) error

func (f reconcilerFunc[T]) Reconcile(ctx context.Context, object T) (reconcile.Result, error) {
	return reconcile.Result{}, f(ctx, object)
}

func ungate(ctx context.Context, mgr manager.Manager, pod *corev1.Pod) error {
	return mgr.GetClient().Patch(ctx, pod, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"schedulingGates":null}}`)))
}

// compareAndSwap reads the pool, writes it back with one more seat used if it has not changed, and
// then writes the claim's status. A lost race is retried with jittered backoff.
func compareAndSwap(ctx context.Context, mgr manager.Manager, claim *v1.SeatClaim) error {
	backoff := wait.Backoff{Duration: time.Millisecond, Factor: 2, Jitter: 1, Steps: 6}
	err := retry.RetryOnConflict(backoff, func() error {
		var pool v1.SeatPool
		if err := mgr.GetAPIReader().Get(ctx, client.ObjectKey{Name: claim.Spec.Pool}, &pool); err != nil {
			return err
		}
		if pool.Status.Used++; pool.Status.Used > int64(pool.Spec.Seats) {
			return reconcile.TerminalError(errors.New("the pool is full"))
		}
		return mgr.GetClient().Status().Update(ctx, &pool)
	})
	if err != nil {
		return err
	}
	claim.Status = v1.SeatClaimStatus{Phase: v1.PhaseGranted, Seats: 1, Granted: []v1.Grant{{Pool: claim.Spec.Pool, Seats: 1}}}
	return mgr.GetClient().Status().Update(ctx, claim)
}
