package controller

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

// confirmTimeout keeps admission's reads well inside the webhook's own deadline.
const confirmTimeout = 2 * time.Second

// Refusal says why a new pod plainly cannot be seated. It is false if the pod may be, or if the view
// may be behind: a round then decides, and a round's view is confirmed by its commit.
func (c *Controller) Refusal(ctx context.Context, pod *scheduler.Request) (scheduler.Reason, bool) {
	causes := c.refusal(pod)
	if len(causes) == 0 {
		return scheduler.Reason{}, false
	}
	ctx, cancel := context.WithTimeout(ctx, confirmTimeout)
	defer cancel()
	for _, cause := range causes {
		for _, ground := range c.grounds(pod, cause) {
			if !c.caughtUp(ctx, ground) {
				return scheduler.Reason{}, false
			}
		}
	}
	return causes.Reason(), c.refusal(pod).Reason() == causes.Reason()
}

func (e *Engine) refusal(pod *scheduler.Request) (causes scheduler.Causes) {
	e.update(func() {
		if e.synced() {
			causes = e.ledger.Refusal(pod)
		}
	})
	return causes
}

// PoolMissing reports whether a pool is sure not to exist. It asks the API server only if the view has none.
func (c *Controller) PoolMissing(ctx context.Context, name string) bool {
	pool := types.NamespacedName{Name: name}
	if c.versionOf(&c.Pools.versionTracker, pool) != "" {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, confirmTimeout)
	defer cancel()
	return apierrors.IsNotFound(c.live.Get(ctx, pool, &v1.SeatPool{}))
}

func (e *Engine) versionOf(kind *versionTracker, name types.NamespacedName) string {
	defer e.lock()()
	return kind.versions[name]
}

// ClaimPools returns the value of ClaimPoolsAnnotation for a new pod on a claim.
func (e *Engine) ClaimPools(pod *scheduler.Request) string {
	defer e.lock()()
	return e.ledger.ClaimPools(pod)
}

// ground is an object that a refusal rests on, and that may have been applied a moment ago.
type ground struct {
	kind           schema.GroupVersionKind
	name           types.NamespacedName
	versionTracker *versionTracker
}

func (e *Engine) grounds(pod *scheduler.Request, cause scheduler.Cause) []ground {
	var grounds []ground
	if pool := (types.NamespacedName{Name: cause.Pool}); pool.Name != "" {
		grounds = append(grounds,
			ground{v1.GroupVersion.WithKind("SeatPool"), pool, &e.Pools.versionTracker},
			ground{v1.GroupVersion.WithKind("SeatReport"), pool, &e.Reports.versionTracker})
	}
	if pod.Claim != "" {
		grounds = append(grounds, ground{v1.GroupVersion.WithKind("SeatClaim"), types.NamespacedName{Namespace: pod.Namespace, Name: pod.Claim}, &e.Claims.versionTracker})
	}
	if cause.Code == v1.ReasonNamespaceNotAllowed {
		grounds = append(grounds, ground{corev1.SchemeGroupVersion.WithKind("Namespace"), types.NamespacedName{Name: pod.Namespace}, &e.Namespaces.versionTracker})
	}
	return grounds
}

// caughtUp reports whether the view has an object's live version, or agrees that there is none.
func (c *Controller) caughtUp(ctx context.Context, g ground) bool {
	live := &metav1.PartialObjectMetadata{}
	live.SetGroupVersionKind(g.kind)
	if client.IgnoreNotFound(c.live.Get(ctx, g.name, live)) != nil {
		return false
	}
	known := c.versionOf(g.versionTracker, g.name)
	return known == live.ResourceVersion || live.ResourceVersion != "" && known != "" && newer(known, live.ResourceVersion)
}
