// Package manager puts the operator together: controller, webhook, certificates, metrics and the
// HTTP API.
package manager

import (
	"context"
	"errors"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	runtimemetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"seatgate.dev/seatgate/internal/controller"
	"seatgate.dev/seatgate/internal/httpapi"
	"seatgate.dev/seatgate/internal/kube"
	"seatgate.dev/seatgate/internal/metrics"
	"seatgate.dev/seatgate/internal/recorder"
	"seatgate.dev/seatgate/internal/webhook"
)

// +kubebuilder:rbac:groups=coordination.k8s.io,namespace=seatgate-system,resources=leases,verbs=create
// +kubebuilder:rbac:groups=coordination.k8s.io,namespace=seatgate-system,resources=leases,resourceNames=seatgate,verbs=get;update
// +kubebuilder:rbac:groups=authentication.k8s.io,resources=tokenreviews,verbs=create
// +kubebuilder:rbac:groups=authorization.k8s.io,resources=subjectaccessreviews,verbs=create

const name = "seatgate"

// A standby polls the Lease every 1 to 2.2 retry periods. So it takes over within about 2 s of a
// clean exit, and within about 16 s of a death.
const (
	leaseDuration = 12 * time.Second
	renewDeadline = 9 * time.Second
	retryPeriod   = time.Second
)

// Run runs the operator until ctx ends.
func Run(ctx context.Context, config *rest.Config, o *Options) error {
	config = kube.Unthrottled(config)
	server, err := newWebhookServer(config, o)
	if err != nil {
		return err
	}
	mgr, err := manager.New(config, manager.Options{
		Scheme:                        kube.NewScheme(),
		WebhookServer:                 server,
		Metrics:                       metricsOptions(o),
		HealthProbeBindAddress:        o.ProbeAddress,
		PprofBindAddress:              o.PprofAddress,
		LeaderElection:                o.LeaderElect,
		LeaderElectionID:              name,
		LeaderElectionNamespace:       o.Namespace,
		LeaderElectionReleaseOnCancel: true,
		LeaseDuration:                 new(leaseDuration),
		RenewDeadline:                 new(renewDeadline),
		RetryPeriod:                   new(retryPeriod),
	})
	if err != nil {
		return err
	}
	if err := errors.Join(server.setup(mgr), setupSeats(ctx, mgr, o.PrecedeGates), httpapi.Setup(mgr, o.Namespace, o.HTTP)); err != nil {
		return err
	}
	return mgr.Start(ctx)
}

func metricsOptions(o *Options) metricsserver.Options {
	options := metricsserver.Options{BindAddress: o.MetricsAddress, SecureServing: o.MetricsSecure}
	if o.MetricsSecure {
		options.FilterProvider = filters.WithAuthenticationAndAuthorization
	}
	return options
}

func setupSeats(ctx context.Context, mgr manager.Manager, precedeGates []string) error {
	events, err := recorder.NewEventRecorders(ctx, mgr.GetConfig(), name)
	if err != nil {
		return err
	}
	counters := metrics.New()
	seats, err := controller.Setup(mgr, &recorder.Recorder{
		Log: mgr.GetLogger(), Events: events, Metrics: counters, Clock: clock.RealClock{},
	}, precedeGates)
	if err != nil {
		return err
	}
	counters.Stats, counters.PendingCalls, counters.WaitingForMissingPools = seats.Stats, seats.PendingCalls, seats.WaitingForMissingPools
	gate := &webhook.Gate{Seats: seats, Refused: counters.Denied, PrecedeGates: precedeGates}
	mgr.GetWebhookServer().Register(webhook.Path, &admission.Webhook{Handler: gate})
	return errors.Join(
		runtimemetrics.Registry.Register(counters),
		mgr.Add(counters),
		mgr.AddHealthzCheck("rounds", seats.Live),
		mgr.AddReadyzCheck("view", seats.Ready),
	)
}
