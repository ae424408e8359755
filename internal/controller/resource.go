package controller

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/kube"
)

const (
	fieldManager = "seatgate"
	writeTimeout = 10 * time.Second
	pageTimeout  = time.Minute
	pageSize     = 500

	notEnded = "status.phase!=Succeeded,status.phase!=Failed"
)

// resource is one kind on the API server, narrowed to the objects that matter.
type resource[O client.Object] struct {
	rest           rest.Interface
	plural         string
	blank          func() O
	labels, fields string
	patchType      types.PatchType
}

// APIStore is the Store of a real API server.
type APIStore struct {
	pools      resource[*v1.SeatPool]
	claims     resource[*v1.SeatClaim]
	reports    resource[*v1.SeatReport]
	pods       resource[*corev1.Pod]
	namespaces resource[*corev1.Namespace]
	classes    resource[*schedulingv1.PriorityClass]

	unmanagedPods resource[*metav1.PartialObjectMetadata]
}

// NewAPIStore returns a Store that sends its requests through httpClient.
func NewAPIStore(config *rest.Config, httpClient *http.Client) (*APIStore, error) {
	codecs := serializer.NewCodecFactory(kube.NewScheme())
	var failure error
	connect := func(group schema.GroupVersion, kind string) rest.Interface {
		c, err := apiutil.RESTClientForGVK(group.WithKind(kind), false, false, kube.Unthrottled(config), codecs, httpClient)
		if err != nil {
			failure = err
		}
		return c
	}
	seats, core := connect(v1.GroupVersion, "SeatPool"), connect(corev1.SchemeGroupVersion, "Pod")
	store := &APIStore{
		pools:      newResource[v1.SeatPool](seats, "seatpools"),
		claims:     newResource[v1.SeatClaim](seats, "seatclaims"),
		reports:    newResource[v1.SeatReport](seats, "seatreports"),
		pods:       newResource[corev1.Pod](core, "pods"),
		namespaces: newResource[corev1.Namespace](core, "namespaces"),
		classes:    newResource[schedulingv1.PriorityClass](connect(schedulingv1.SchemeGroupVersion, "PriorityClass"), "priorityclasses"),
	}
	store.pods.labels, store.pods.fields = v1.ManagedLabel, notEnded
	store.pods.patchType = types.StrategicMergePatchType // Its lists of gates and of conditions have other writers.
	store.unmanagedPods = newResource[metav1.PartialObjectMetadata](core, "pods")
	store.unmanagedPods.labels, store.unmanagedPods.fields = "!"+v1.ManagedLabel, notEnded
	return store, failure
}

func newResource[T any, O interface {
	*T
	client.Object
}](c rest.Interface, plural string) resource[O] {
	return resource[O]{rest: c, plural: plural, patchType: types.MergePatchType, blank: func() O { return new(T) }}
}

func (r resource[O]) get(options metav1.ListOptions) *rest.Request {
	options.LabelSelector, options.FieldSelector = r.labels, r.fields
	return r.rest.Get().Resource(r.plural).VersionedParams(&options, metav1.ParameterCodec)
}

// list visits a consistent list, holding one object of it at a time, and returns its version.
func (r resource[O]) list(ctx context.Context, visit func(O)) (string, error) {
	return paginate(ctx, func(ctx context.Context, options metav1.ListOptions) (metav1.ListInterface, error) {
		body, err := r.get(options).SetHeader("Accept", kube.ListContentTypes(r.blank())).Stream(ctx)
		if err != nil {
			return nil, err
		}
		defer body.Close()
		page, err := kube.DecodeList(body, r.blank, visit)
		return &page, err
	})
}

// paginate reads every page of a consistent list, and returns its version. client-go's pager either
// keeps every page or drops the version.
func paginate(ctx context.Context, read func(context.Context, metav1.ListOptions) (metav1.ListInterface, error)) (string, error) {
	options := metav1.ListOptions{Limit: pageSize}
	for {
		pageCtx, cancel := context.WithTimeout(ctx, pageTimeout)
		page, err := read(pageCtx, options)
		cancel()
		if err != nil {
			return "", err
		}
		options.Continue = page.GetContinue()
		if options.Continue == "" {
			return page.GetResourceVersion(), nil
		}
	}
}

// on aims a write at its target. The ledger does the retrying: client-go would keep a worker asleep, and
// turn a run of 429s into a timeout.
func (r resource[O]) on(request *rest.Request, target Target) *rest.Request {
	return request.NamespaceIfScoped(target.Namespace, target.Namespace != "").Resource(r.plural).Name(target.Name).Timeout(writeTimeout).MaxRetries(0)
}

// patch is a merge patch. The version in its metadata makes it conditional. It names only what
// changes, so a field that these types do not know survives.
type patch[Spec, Status any] struct {
	Metadata patchMetadata `json:"metadata"`
	Spec     *Spec         `json:"spec,omitempty"`
	Status   *Status       `json:"status,omitempty"`
}

type patchMetadata struct {
	ResourceVersion string            `json:"resourceVersion,omitempty"`
	Labels          map[string]string `json:"labels,omitempty"`
	Annotations     Annotations       `json:"annotations,omitempty"`
}

type none struct{}

func apply[O client.Object, Spec, Status any](ctx context.Context, r resource[O], target Target, p patch[Spec, Status]) (O, error) {
	p.Metadata.ResourceVersion = target.Version
	object := r.blank()
	body, err := json.Marshal(p)
	if err != nil {
		return object, err
	}
	request := r.on(r.rest.Patch(r.patchType), target).Param("fieldManager", fieldManager).Body(body)
	if p.Status != nil {
		request = request.SubResource("status")
	}
	return object, request.Do(ctx).Into(object)
}
