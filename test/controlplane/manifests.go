package controlplane

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// ApplyFiles applies the objects in the YAML files that match the patterns, in order.
func (p *Plane) ApplyFiles(ctx context.Context, patterns ...string) error {
	objects, err := ReadManifests(patterns...)
	if err != nil {
		return err
	}
	return p.Apply(ctx, objects...)
}

// Apply applies objects on the server's side, in order.
func (p *Plane) Apply(ctx context.Context, objects ...*unstructured.Unstructured) error {
	for _, object := range objects {
		err := p.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), fieldOwner, client.ForceOwnership)
		if err != nil {
			return fmt.Errorf("applying %s %s: %w", object.GetKind(), object.GetName(), err)
		}
	}
	return nil
}

// ApplyWebhooks applies webhook configurations with each Service replaced by address, where a
// server has the certificate in CertDir.
func (p *Plane) ApplyWebhooks(ctx context.Context, address string, configurations ...*unstructured.Unstructured) error {
	for _, configuration := range configurations {
		hooks, _ := configuration.Object["webhooks"].([]any)
		for _, item := range hooks {
			hook, _ := item.(map[string]any)
			path, found, _ := unstructured.NestedString(hook, "clientConfig", "service", "path")
			if !found {
				return fmt.Errorf("a webhook of %s names no path of a Service", configuration.GetName())
			}
			hook["clientConfig"] = map[string]any{
				"url":      "https://" + address + path,
				"caBundle": base64.StdEncoding.EncodeToString(p.Config.CAData),
			}
		}
	}
	return p.Apply(ctx, configurations...)
}

// ReadManifests reads the objects in the YAML files that match the patterns. Each must match a file.
func ReadManifests(patterns ...string) ([]*unstructured.Unstructured, error) {
	var objects []*unstructured.Unstructured
	for _, pattern := range patterns {
		paths, err := filepath.Glob(pattern)
		if err != nil || len(paths) == 0 {
			return nil, fmt.Errorf("no file matches %s", pattern)
		}
		for _, path := range paths {
			found, err := readManifest(path)
			if err != nil {
				return nil, fmt.Errorf("reading %s: %w", path, err)
			}
			objects = append(objects, found...)
		}
	}
	return objects, nil
}

func readManifest(path string) ([]*unstructured.Unstructured, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return DecodeManifests(file)
}

// DecodeManifests reads the objects in a stream of YAML documents.
func DecodeManifests(stream io.Reader) (objects []*unstructured.Unstructured, err error) {
	decoder := yaml.NewYAMLToJSONDecoder(stream)
	for {
		var object *unstructured.Unstructured
		switch err := decoder.Decode(&object); {
		case errors.Is(err, io.EOF):
			return objects, nil
		case err != nil:
			return nil, err
		case object != nil:
			objects = append(objects, object)
		}
	}
}
