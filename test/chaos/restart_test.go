package main

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	etcd "go.etcd.io/etcd/client/v3"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/uuid"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
)

func TestARestartedManagerCountsTenThousandHoldersBeforeItGrants(t *testing.T) {
	const holders, free, waiters = 10_000, 3, 10
	ctx := t.Context()
	pool := &v1.SeatPool{ObjectMeta: metav1.ObjectMeta{Name: "large"}, Spec: v1.SeatPoolSpec{Seats: holders + free}}
	must(t, plane.Client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: pool.Name}}))
	must(t, plane.Client.Create(ctx, pool))
	// The last manager left a stamp, and counts that say the pool is empty.
	must(t, plane.Client.Status().Patch(ctx, pool, mergePatch(`{"status":{"used":0,"available":%d,"ledger":{"stamp":"old"}}}`, pool.Spec.Seats)))
	history, err := followHistory(ctx, plane.EtcdURL)
	must(t, err)
	t.Cleanup(history.close)
	restoreHolders(t, history.etcd, pool.Name, holders)
	for i := range waiters {
		must(t, plane.Client.Create(ctx, newClaim(pool.Name, fmt.Sprint("waiter-", i))))
	}
	updates, err := plane.Client.Watch(ctx, &v1.SeatPoolList{}, client.MatchingFields{"metadata.name": pool.Name},
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: pool.ResourceVersion}})
	must(t, err)
	defer updates.Stop()

	began := time.Now()
	manager, err := plane.StartManager(ctx, controlplane.ManagerOptions{})
	must(t, err)
	t.Cleanup(manager.Kill)
	first, ok := (<-updates.ResultChan()).Object.(*v1.SeatPool)
	if !ok || first.Status.Used-int64(len(first.Status.Ledger.Holds)) != holders {
		t.Fatalf("the manager's first write is %+v, want one that counts %d holders", first, holders)
	}
	t.Logf("counted %.1f s after the manager was started", time.Since(began).Seconds())

	controlplane.Eventually(t, history.unrest)
	if counts, violations := history.counts(); counts.Grants != free || violations > 0 {
		t.Errorf("got %d grants and %d violations, want %d and none", counts.Grants, violations, free)
	}
}

func newClaim(pool, name string) *v1.SeatClaim {
	return &v1.SeatClaim{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1.GroupVersion.String(), Kind: string(v1.KindClaim)},
		ObjectMeta: metav1.ObjectMeta{Namespace: pool, Name: name, Generation: 1},
		Spec:       v1.SeatClaimSpec{Pool: pool, Seats: 1},
	}
}

// restoreHolders writes granted claims and running pods, half and half, as a restore of etcd would.
// Through the API server it would take a minute.
func restoreHolders(t *testing.T, store *etcd.Client, pool string, count int) {
	claims, pods := registry+v1.GroupVersion.Group+"/seatclaims/"+pool+"/", registry+"pods/"+pool+"/"
	var puts []etcd.Op
	put := func(prefix string, holder client.Object) {
		holder.SetUID(uuid.NewUUID())
		holder.SetCreationTimestamp(metav1.Now())
		value, err := json.Marshal(holder)
		must(t, err)
		puts = append(puts, etcd.OpPut(prefix+holder.GetName(), string(value)))
	}
	for i := range count / 2 {
		put(claims, grantedClaim(pool, fmt.Sprint("holder-", i)))
		pod := controlplane.NewPod(pool, fmt.Sprint("holder-", i), map[string]string{v1.PoolLabelPrefix + pool: "1", v1.ManagedLabel: v1.ManagedValue})
		pod.APIVersion, pod.Kind, pod.Status.Phase = "v1", string(v1.KindPod), corev1.PodRunning
		put(pods, pod)
	}
	t.Cleanup(func() {
		_, err := store.Txn(context.Background()).Then(etcd.OpDelete(claims, etcd.WithPrefix()), etcd.OpDelete(pods, etcd.WithPrefix())).Commit()
		must(t, err)
	})
	for batch := range slices.Chunk(puts, 100) {
		_, err := store.Txn(t.Context()).Then(batch...).Commit()
		must(t, err)
	}
}

func grantedClaim(pool, name string) *v1.SeatClaim {
	claim := newClaim(pool, name)
	claim.Status = v1.SeatClaimStatus{
		ObservedGeneration: 1, Phase: v1.PhaseGranted, Seats: 1, Granted: []v1.Grant{{Pool: pool, Seats: 1}},
		Conditions: []metav1.Condition{{
			Type: v1.ConditionReady, Status: metav1.ConditionTrue, Reason: v1.ReasonGranted, ObservedGeneration: 1, LastTransitionTime: metav1.Now(),
		}},
	}
	return claim
}
