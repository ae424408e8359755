package certs

import (
	"bytes"
	"context"
	"fmt"
	"net/url"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	corev1apply "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// +kubebuilder:rbac:groups="",resources=secrets,resourceNames=seatgate-webhook-cert,verbs=get;list;watch;create;patch;update,namespace=seatgate-system
// +kubebuilder:rbac:groups=admissionregistration.k8s.io,resources=mutatingwebhookconfigurations,resourceNames=seatgate,verbs=get;list;watch;patch

const (
	secretName   = "seatgate-webhook-cert"
	serviceName  = "seatgate-webhook"
	webhooksName = "seatgate"
	fieldManager = "seatgate-certs"
)

// cluster reads and writes the Secret and the webhook's configuration.
type cluster struct {
	client    kubernetes.Interface
	namespace string
}

// watch signals each change to either object, until ctx ends.
func (c cluster) watch(ctx context.Context) <-chan struct{} {
	changed := make(chan struct{}, 1)
	signal := func(any) {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
	inform := func(api cache.Getter, resource, namespace, name string, kind runtime.Object) {
		_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
			ListerWatcher: cache.NewListWatchFromClient(api, resource, namespace, fields.OneTermEqualSelector(metav1.ObjectNameField, name)),
			ObjectType:    kind,
			Handler:       cache.ResourceEventHandlerFuncs{AddFunc: signal, DeleteFunc: signal, UpdateFunc: func(_, now any) { signal(now) }},
		})
		informer.RunWithContext(ctx)
	}
	go inform(c.client.CoreV1().RESTClient(), "secrets", c.namespace, secretName, &corev1.Secret{})
	go inform(c.client.AdmissionregistrationV1().RESTClient(), "mutatingwebhookconfigurations", "", webhooksName, &admissionv1.MutatingWebhookConfiguration{})
	return changed
}

// secret returns the Secret, which it creates empty if need be. It does so by applying, since RBAC
// can restrict an apply to one name, but not a create.
func (c cluster) secret(ctx context.Context) (*corev1.Secret, error) {
	secrets := c.client.CoreV1().Secrets(c.namespace)
	secret, err := secrets.Get(ctx, secretName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return secrets.Apply(ctx, corev1apply.Secret(secretName, c.namespace), metav1.ApplyOptions{FieldManager: fieldManager})
	}
	return secret, err
}

// store writes ring, unless the Secret has changed since it was read.
func (c cluster) store(ctx context.Context, secret *corev1.Secret, ring keyring) error {
	secret.Data = ring.data()
	if _, err := c.client.CoreV1().Secrets(c.namespace).Update(ctx, secret, metav1.UpdateOptions{FieldManager: fieldManager}); err != nil {
		return err
	}
	log.FromContext(ctx).Info("Stored the webhook certificate", "expires", ring.current.tls.Leaf.NotAfter, "rotating", ring.previous != nil)
	return nil
}

// webhooks returns the configuration, or an empty one while it is not installed.
func (c cluster) webhooks(ctx context.Context) (*admissionv1.MutatingWebhookConfiguration, error) {
	config, err := c.client.AdmissionregistrationV1().MutatingWebhookConfigurations().Get(ctx, webhooksName, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return &admissionv1.MutatingWebhookConfiguration{}, nil
	}
	return config, err
}

// hosts lists the names that an API server may call the webhook by.
func (c cluster) hosts(config *admissionv1.MutatingWebhookConfiguration) []string {
	hosts := []string{serviceHost(serviceName, c.namespace)}
	for _, webhook := range config.Webhooks {
		if service := webhook.ClientConfig.Service; service != nil {
			hosts = append(hosts, serviceHost(service.Name, service.Namespace))
		} else if address, err := url.Parse(*webhook.ClientConfig.URL); err == nil {
			hosts = append(hosts, address.Hostname())
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

func serviceHost(name, namespace string) string {
	return fmt.Sprintf("%s.%s.svc", name, namespace)
}

// trust sets the caBundle of every webhook, unless the configuration has changed since it was read.
func (c cluster) trust(ctx context.Context, config *admissionv1.MutatingWebhookConfiguration, bundle []byte) error {
	stale := func(w admissionv1.MutatingWebhook) bool { return !bytes.Equal(w.ClientConfig.CABundle, bundle) }
	if !slices.ContainsFunc(config.Webhooks, stale) {
		return nil
	}
	patch := client.StrategicMergeFrom(config.DeepCopy(), client.MergeFromWithOptimisticLock{})
	for n := range config.Webhooks {
		config.Webhooks[n].ClientConfig.CABundle = bundle
	}
	data, err := patch.Data(config)
	if err != nil {
		return err
	}
	_, err = c.client.AdmissionregistrationV1().MutatingWebhookConfigurations().
		Patch(ctx, webhooksName, patch.Type(), data, metav1.PatchOptions{FieldManager: fieldManager})
	return err
}
