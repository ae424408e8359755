package controlplane

import (
	"bytes"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// Metrics is one scrape. A histogram appears as its _bucket, _sum and _count samples.
type Metrics model.Vector

// Sum adds up the samples of a metric that have the labels, given as name, value, name, value.
func (m Metrics) Sum(name string, labels ...string) float64 {
	var sum float64
	for _, sample := range m.Select(name, labels...) {
		sum += float64(sample.Value)
	}
	return sum
}

// Select returns the samples that Sum adds up.
func (m Metrics) Select(name string, labels ...string) Metrics {
	labels = append([]string{model.MetricNameLabel, name}, labels...)
	return slices.DeleteFunc(slices.Clone(m), func(sample *model.Sample) bool {
		for pair := range slices.Chunk(labels, 2) {
			if string(sample.Metric[model.LabelName(pair[0])]) != pair[1] {
				return true
			}
		}
		return false
	})
}

// Scrape reads the metrics that a process serves over plain HTTP at address.
func Scrape(ctx context.Context, address string) (Metrics, error) {
	text, err := Fetch(ctx, "http://"+address+"/metrics")
	if err != nil {
		return nil, err
	}
	return parseMetrics(text)
}

func parseMetrics(text []byte) (Metrics, error) {
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	samples, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, slices.Collect(maps.Values(families))...)
	return Metrics(samples), err
}

// Writes counts write requests by resource, such as "pods" or "seatpools/status".
type Writes map[string]int

// Total is the number of writes to every resource.
func (w Writes) Total() int {
	total := 0
	for _, count := range w {
		total += count
	}
	return total
}

// Since returns the writes that were made after an earlier reading.
func (w Writes) Since(earlier Writes) Writes {
	since := Writes{}
	for resource, count := range w {
		if count != earlier[resource] {
			since[resource] = count - earlier[resource]
		}
	}
	return since
}

// Writes returns the write requests that the API server has answered since it started, refused ones
// included. It leaves out dry runs and reviews, which store nothing, and Leases, which are
// heartbeats that the API server itself sends whatever else happens.
func (p *Plane) Writes(ctx context.Context) (Writes, error) {
	metrics, err := p.APIServerMetric(ctx, "apiserver_request_total")
	writes := Writes{}
	for _, sample := range metrics {
		if isWrite(sample.Metric) {
			writes[path.Join(string(sample.Metric["resource"]), string(sample.Metric["subresource"]))] += int(sample.Value)
		}
	}
	return writes, err
}

// APIServerMetric returns the samples of one of the API server's counters or gauges.
func (p *Plane) APIServerMetric(ctx context.Context, name string) (Metrics, error) {
	text, err := p.Get(ctx, "/metrics")
	if err != nil {
		return nil, err
	}
	return parseMetrics(linesOf(text, name))
}

// linesOf keeps the samples of one metric, as the API server has megabytes of others.
func linesOf(text []byte, name string) (kept []byte) {
	for line := range bytes.Lines(text) {
		if bytes.HasPrefix(line, []byte(name+"{")) || bytes.HasPrefix(line, []byte(name+" ")) {
			kept = append(kept, line...)
		}
	}
	return kept
}

func isWrite(request model.Metric) bool {
	verbs := []model.LabelValue{"POST", "PUT", "PATCH", "APPLY", "DELETE", "DELETECOLLECTION"}
	resource := string(request["resource"])
	return slices.Contains(verbs, request["verb"]) && request["dry_run"] == "" &&
		resource != "leases" && !strings.HasSuffix(resource, "reviews")
}
