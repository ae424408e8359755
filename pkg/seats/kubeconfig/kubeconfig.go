// Package kubeconfig gives a [seats.Client] that works straight through the Kubernetes API. It is
// a package of its own so that a program that uses only HTTP does not link client-go.
//
// Its user needs the verbs create, get, watch, patch and delete on seatclaims in one namespace.
package kubeconfig

import (
	"context"
	"crypto/rand"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/claims"
	"seatgate.dev/seatgate/pkg/seats"
)

// Load returns a client for the cluster and namespace that kubectl would use: those of $KUBECONFIG
// or ~/.kube/config or, in a pod, of its service account.
func Load() (*seats.Client, error) {
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(), nil)
	config, err := loader.ClientConfig()
	if err != nil {
		return nil, err
	}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return nil, err
	}
	return NewClient(config, namespace)
}

// NewClient returns a client that makes its claims in namespace. It sends nothing yet.
func NewClient(config *rest.Config, namespace string) (*seats.Client, error) {
	client, err := claims.NewClient(config)
	if err != nil {
		return nil, err
	}
	return seats.NewClient(transport{client: client, namespace: namespace}), nil
}

type transport struct {
	client    *claims.Client
	namespace string
}

// NewClaim chooses the name itself, so that a create whose answer is lost can be sent again.
func (t transport) NewClaim(request seats.Request) (seats.Claim, error) {
	wanted := &v1.SeatClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: t.namespace, Name: "lease-" + strings.ToLower(rand.Text())},
		Spec:       specOf(request),
	}
	return &claim{client: t.client, wanted: wanted, held: claims.Held{Namespace: t.namespace, Name: wanted.Name}}, nil
}

func specOf(request seats.Request) v1.SeatClaimSpec {
	spec := v1.SeatClaimSpec{
		Pool:              request.Pool,
		Seats:             request.Seats,
		Subject:           request.Subject,
		Machine:           request.Machine,
		PriorityClassName: request.PriorityClassName,
	}
	for _, more := range request.With {
		spec.With = append(spec.With, v1.PoolSeats(more))
	}
	return claims.Leased(spec, request.LeaseDuration, request.Wait)
}

type claim struct {
	client *claims.Client
	wanted *v1.SeatClaim
	held   claims.Held
}

func (c *claim) Ask(ctx context.Context) (seats.Answer, error) {
	held, waiting, err := c.client.Ask(ctx, c.wanted)
	if err != nil || waiting != nil {
		return seats.Answer{Waiting: (*seats.Waiting)(waiting)}, err
	}
	c.held = held
	return seats.Answer{Grant: grantOf(held)}, nil
}

func (c *claim) Renew(ctx context.Context) (seats.Grant, error) {
	held, err := c.client.Renew(ctx, c.held)
	return grantOf(held), err
}

func (c *claim) Release(ctx context.Context) error {
	return c.client.Release(ctx, c.held)
}

func grantOf(held claims.Held) seats.Grant {
	grant := seats.Grant{Namespace: held.Namespace, Claim: held.Name, LeaseDuration: held.LeaseDuration}
	for _, pool := range held.Granted {
		grant.Pools = append(grant.Pools, seats.PoolGrant{Pool: pool.Pool, Seats: pool.Seats, FromAllowance: pool.FromAllowance})
	}
	return grant
}
