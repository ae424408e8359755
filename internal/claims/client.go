// Package claims is the client's side of a leased SeatClaim: make it, wait for the answer, renew
// it and release it. It keeps no cache, and every call is safe to repeat.
package claims

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/kube"
)

// Client makes, renews and releases claims for their holders. Each of its errors has a protocol.Cause.
type Client struct {
	kube client.WithWatch
}

// NewClient returns a Client. It skips API discovery, which cannot be cancelled.
func NewClient(config *rest.Config) (*Client, error) {
	scheme := runtime.NewScheme()
	if err := v1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	mapper := meta.NewDefaultRESTMapper(nil)
	mapper.Add(v1.GroupVersion.WithKind(string(v1.KindClaim)), meta.RESTScopeNamespace)
	mapper.Add(v1.GroupVersion.WithKind("SeatPool"), meta.RESTScopeRoot)
	// Left to its own logger, controller-runtime prints a stack trace in a program that set none.
	config = kube.Unthrottled(config)
	if config.WarningHandler == nil && config.WarningHandlerWithContext == nil {
		config.WarningHandlerWithContext = rest.WarningLogger{}
	}
	direct, err := client.NewWithWatch(config, client.Options{Scheme: scheme, Mapper: mapper, Log: klog.Background()})
	return &Client{kube: direct}, err
}

// Leased returns a copy of spec with a lease, that either waits for its seats or fails at once.
func Leased(spec v1.SeatClaimSpec, lease time.Duration, wait bool) v1.SeatClaimSpec {
	spec.LeaseDuration, spec.WhenExhausted = v1.Duration(lease.String()), v1.WhenExhaustedFail
	if wait {
		spec.WhenExhausted = v1.WhenExhaustedWait
	}
	return spec
}

// Held is a granted claim.
type Held struct {
	Namespace, Name string
	// UID distinguishes the claim from a later one with the same name.
	UID           types.UID
	Granted       []v1.Grant
	LeaseDuration time.Duration
}

func heldBy(claim *v1.SeatClaim) Held {
	return Held{
		Namespace:     claim.Namespace,
		Name:          claim.Name,
		UID:           claim.UID,
		Granted:       claim.Status.Granted,
		LeaseDuration: claim.Spec.LeaseDuration.Value(),
	}
}

func named(namespace, name string) *v1.SeatClaim {
	return &v1.SeatClaim{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
}
