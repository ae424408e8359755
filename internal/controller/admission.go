package controller

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

// confirmTimeout keeps a refusal's reads well inside the webhook's own deadline.
const confirmTimeout = 2 * time.Second

// Refusal says why a new pod plainly cannot be seated. It is false if the pod may be, or if the view
// may be behind: a round then decides, and a round's view is confirmed by its commit.
func (c *Controller) Refusal(ctx context.Context, pod *scheduler.Request) (scheduler.Reason, bool) {
	reason, pool := c.refusal(pod)
	if reason.Code == "" {
		return scheduler.Reason{}, false
	}
	ctx, cancel := context.WithTimeout(ctx, confirmTimeout)
	defer cancel()
	for _, ground := range c.grounds(pod, reason, pool) {
		if !c.caughtUp(ctx, ground) {
			return scheduler.Reason{}, false
		}
	}
	again, _ := c.refusal(pod)
	return reason, again == reason
}

func (e *Engine) refusal(pod *scheduler.Request) (reason scheduler.Reason, pool string) {
	e.update(func() {
		if e.synced() {
			reason, pool = e.ledger.Refusal(pod)
		}
	})
	return reason, pool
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

func (e *Engine) grounds(pod *scheduler.Request, reason scheduler.Reason, poolName string) []ground {
	var grounds []ground
	if pool := (types.NamespacedName{Name: poolName}); pool.Name != "" {
		grounds = append(grounds,
			ground{v1.GroupVersion.WithKind("SeatPool"), pool, &e.Pools.versionTracker},
			ground{v1.GroupVersion.WithKind("SeatReport"), pool, &e.Reports.versionTracker})
	}
	if pod.Claim != "" {
		grounds = append(grounds, ground{v1.GroupVersion.WithKind("SeatClaim"), types.NamespacedName{Namespace: pod.Namespace, Name: pod.Claim}, &e.Claims.versionTracker})
	}
	if reason.Code == v1.ReasonNamespaceNotAllowed {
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
	defer c.lock()()
	known := g.versionTracker.versions[g.name]
	return known == live.ResourceVersion || live.ResourceVersion != "" && known != "" && newer(known, live.ResourceVersion)
}
