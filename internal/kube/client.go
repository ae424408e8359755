// Package kube makes API clients that know Seatgate's kinds, and reads lists in little memory.
package kube

import (
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
)

// NewScheme returns a scheme of the built-in kinds and Seatgate's.
func NewScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	utilruntime.Must(clientgoscheme.AddToScheme(scheme))
	utilruntime.Must(v1.AddToScheme(scheme))
	return scheme
}

// Unthrottled copies config with the client's rate limit off. The API server's priority and
// fairness does that job, and knows the load.
func Unthrottled(config *rest.Config) *rest.Config {
	config = rest.CopyConfig(config)
	config.QPS = -1
	return config
}

// NewClient returns an uncached, unthrottled client.
func NewClient(config *rest.Config) (client.WithWatch, error) {
	return client.NewWithWatch(Unthrottled(config), client.Options{Scheme: NewScheme()})
}
