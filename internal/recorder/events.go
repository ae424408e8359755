package recorder

import (
	"context"
	"hash/crc32"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/record"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/ledger"
	"seatgate.dev/seatgate/internal/scheduler"
)

// +kubebuilder:rbac:groups="",resources=events,verbs=create;patch

// maxNote bounds an event's text, in bytes. An error from a policy can be far longer.
const maxNote = 1024

// A recorder writes one event at a time and drops what is past a queue of 1,000, which one burst of
// waiters would fill. So objects are spread over several.
const (
	recorders         = 16
	objectsRemembered = 256
)

// NewEventRecorders returns recorders that write until ctx ends. They are client-go's older kind, whose
// memory is bounded: the newer keeps every event for up to 12 minutes, and there is one for each waiter.
func NewEventRecorders(ctx context.Context, config *rest.Config, component string) ([]record.EventRecorder, error) {
	core, err := corev1client.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	all := make([]record.EventRecorder, recorders)
	for i := range all {
		broadcaster := record.NewBroadcaster(record.WithContext(ctx), record.WithCorrelatorOptions(record.CorrelatorOptions{LRUCacheSize: objectsRemembered}))
		broadcaster.StartRecordingToSink(&corev1client.EventSinkImpl{Interface: core.Events(metav1.NamespaceAll)})
		all[i] = broadcaster.NewRecorder(nil, corev1.EventSource{Component: component}) // References need no scheme.
	}
	return all, nil
}

func (rec *Recorder) emit(about *corev1.ObjectReference, kind string, reason scheduler.Reason) {
	recorder := rec.Events[int(crc32.ChecksumIEEE([]byte(about.Name))>>1)%len(rec.Events)]
	recorder.Event(about, kind, reason.Code, strings.ToValidUTF8(reason.Message[:min(len(reason.Message), maxNote)], ""))
}

func reference(r *ledger.Request) *corev1.ObjectReference {
	apiVersion := corev1.SchemeGroupVersion
	if r.Kind == v1.KindClaim {
		apiVersion = v1.GroupVersion
	}
	return &corev1.ObjectReference{
		APIVersion: apiVersion.String(), Kind: string(r.Kind), Namespace: r.Namespace, Name: r.Name, UID: r.UID,
	}
}

// announceConditions emits an event for each condition that changed. The recorder limits each object's
// events, so a pool that fills and frees all day does not cost a write for each grant.
func (rec *Recorder) announceConditions(before, after *v1.SeatPool) {
	pool := &corev1.ObjectReference{APIVersion: v1.GroupVersion.String(), Kind: "SeatPool", Name: after.Name, UID: after.UID}
	for _, condition := range after.Status.Conditions {
		old := meta.FindStatusCondition(before.Status.Conditions, condition.Type)
		troubled := (condition.Status == metav1.ConditionTrue) != (condition.Type == v1.ConditionReady)
		if old != nil && old.Reason == condition.Reason || old == nil && !troubled && condition.Type != v1.ConditionReady {
			continue
		}
		kind := corev1.EventTypeNormal
		if troubled && condition.Type != v1.ConditionExhausted {
			kind = corev1.EventTypeWarning
		}
		rec.emit(pool, kind, scheduler.Reason{Code: condition.Reason, Message: condition.Message})
	}
}
