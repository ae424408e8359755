package cost_test

import (
	"fmt"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"seatgate.dev/seatgate/test/controlplane"
)

// Objects that need no licence. CEL's cost grows with their size, so they are of an everyday size.
const (
	metadata = `metadata: {namespace: default, annotations: {team: cae, commit: 9f2c1e7, contact: cae@example.com},
		labels: {app: web, app.kubernetes.io/name: web, app.kubernetes.io/instance: shop, app.kubernetes.io/version: "1.4", tier: front}}`
	containers = `containers: [{name: main, image: web, args: [serve, --port=8080], ports: [{containerPort: 8080}],
		resources: {requests: {cpu: "1", memory: 1Gi}}, readinessProbe: {httpGet: {path: /ready, port: 8080}},
		env: [{name: A, value: a}, {name: B, value: b}, {name: C, value: c}, {name: D, value: d}, {name: E, value: e}]}]`
	plainDeployment = `{apiVersion: apps/v1, kind: Deployment, ` + metadata + `,
		spec: {selector: {matchLabels: {app: web}}, template: {` + metadata + `, spec: {` + containers + `}}}}`
	plainJob = `{apiVersion: batch/v1, kind: Job, ` + metadata + `,
		spec: {template: {` + metadata + `, spec: {restartPolicy: Never, ` + containers + `}}}}`
	plainPod = `{apiVersion: v1, kind: Pod, ` + metadata + `, spec: {` + containers + `}}`
)

// A write is one request. Its serial number n makes it differ from those before.
type write func(c client.Client, n int) error

// BenchmarkUnlicensedWrites gives the API server's CPU time for a write, without Seatgate and with it.
func BenchmarkUnlicensedWrites(b *testing.B) {
	without, with := startPlane(b), startPlane(b)
	must(b, without.InstallCRDs(b.Context()))
	must(b, with.Install(b.Context()))
	serial := 0
	run := func(name string, w write) { b.Run(name, func(b *testing.B) { compare(b, without, with, &serial, w) }) }
	for _, manifest := range []string{plainDeployment, plainJob, plainPod} {
		object := &unstructured.Unstructured{}
		must(b, yaml.Unmarshal([]byte(manifest), object))
		named := func(n int) client.Object {
			named := object.DeepCopy()
			named.SetName(fmt.Sprint("plain-", n))
			return named
		}
		must(b, without.Client.Create(b.Context(), named(0)))
		must(b, with.Client.Create(b.Context(), named(0)))
		run(object.GetKind()+"/create", func(c client.Client, n int) error { return c.Create(b.Context(), named(n)) })
		run(object.GetKind()+"/edit", func(c client.Client, n int) error { return c.Patch(b.Context(), named(0), note(n)) })
		run(object.GetKind()+"/status", func(c client.Client, n int) error { return c.Status().Patch(b.Context(), named(0), note(n)) })
	}
}

func note(n int) client.Patch {
	return client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"metadata": {"annotations": {"note": "%d"}}}`, n))
}

// compare writes to the two in turn, so that other load on the machine slows both alike.
func compare(b *testing.B, without, with *controlplane.Plane, serial *int, w write) {
	startWithout, startWith := cpuMillis(b, without), cpuMillis(b, with)
	for b.Loop() {
		*serial++
		must(b, w(without.Client, *serial))
		must(b, w(with.Client, *serial))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric((cpuMillis(b, without)-startWithout)/float64(b.N), "ms-without/op")
	b.ReportMetric((cpuMillis(b, with)-startWith)/float64(b.N), "ms-with/op")
}

func cpuMillis(b *testing.B, plane *controlplane.Plane) float64 {
	const counter = "process_cpu_seconds_total"
	metrics, err := plane.APIServerMetric(b.Context(), counter)
	must(b, err)
	return 1000 * metrics.Sum(counter)
}

func startPlane(b *testing.B) *controlplane.Plane {
	plane, err := controlplane.Start(b.Context(), controlplane.Options{})
	must(b, err)
	b.Cleanup(plane.Stop)
	return plane
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
