package controlplane

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
)

const (
	// Namespace is where the operator is installed.
	Namespace = "seatgate-system"
	// ServiceAccount is the identity that managers run as.
	ServiceAccount = "seatgate-manager"

	fieldOwner = client.FieldOwner("controlplane")
)

// InstallCRDs applies Seatgate's CRDs and returns once they are served.
func (p *Plane) InstallCRDs(ctx context.Context) error {
	if err := p.ApplyFiles(ctx, configPath("crd/bases/*.yaml")); err != nil {
		return err
	}
	return WaitFor(ctx, func(ctx context.Context) error {
		return errors.Join(
			p.Client.List(ctx, &v1.SeatPoolList{}), p.Client.List(ctx, &v1.SeatClaimList{}),
			p.Client.List(ctx, &v1.SeatReportList{}), p.Client.List(ctx, &v1.SeatKeyList{}),
		)
	})
}

// Install applies all of the operator but its Deployment, for which StartManager stands in: CRDs,
// namespace, RBAC, policy and webhook. It returns once they are in force. Call it before StartManager.
func (p *Plane) Install(ctx context.Context) error {
	for _, step := range []func(context.Context) error{p.InstallCRDs, p.installRBAC, p.installPolicy, p.installWebhook} {
		if err := step(ctx); err != nil {
			return fmt.Errorf("installing Seatgate: %w", err)
		}
	}
	return nil
}

func (p *Plane) installRBAC(ctx context.Context) error {
	return p.ApplyFiles(ctx, filepath.Join(Root(), "test", "controlplane", "identity.yaml"), configPath("rbac/role.yaml"))
}

func (p *Plane) installPolicy(ctx context.Context) error {
	// Policies come into force in the order they are applied, so the one that is probed goes last.
	for _, name := range []string{"bindings", "workloads", "pod_edits", "new_pods"} {
		if err := p.ApplyFiles(ctx, configPath("policy/"+name+".yaml")); err != nil {
			return err
		}
	}
	return WaitFor(ctx, func(ctx context.Context) error { return p.refusesLicensedPod(ctx, "seatgate") })
}

func (p *Plane) installWebhook(ctx context.Context) error {
	objects, err := ReadManifests(configPath("webhook/manifests.yaml"))
	if err != nil {
		return err
	}
	if err := p.ApplyWebhooks(ctx, p.admission.listener.Addr().String(), objects...); err != nil {
		return err
	}
	return WaitFor(ctx, func(ctx context.Context) error { return p.refusesLicensedPod(ctx, "failed calling webhook") })
}

func (p *Plane) refusesLicensedPod(ctx context.Context, cause string) error {
	err := p.admitLicensedPod(ctx)
	if err == nil {
		return errors.New("a licensed pod is still admitted")
	}
	if !strings.Contains(err.Error(), cause) {
		return err
	}
	return nil
}

// admitLicensedPod takes a pod that asks for a seat through admission, and stores nothing.
func (p *Plane) admitLicensedPod(ctx context.Context) error {
	return p.Client.Create(ctx, NewPod(metav1.NamespaceDefault, "admission-probe", map[string]string{v1.PoolLabelPrefix + "probe": "1"}), client.DryRunAll)
}

// NewPod returns the least pod that the API server accepts. The stand-in node pulls no image.
func NewPod(namespace, name string, labels map[string]string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name, Labels: labels},
		Spec: corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyNever,
			Containers:    []corev1.Container{{Name: "main", Image: "solver"}},
		},
	}
}

func configPath(name string) string { return filepath.Join(Root(), "config", name) }
