//go:build install

package install

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	promapi "github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/model"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/yaml"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/test/controlplane"
)

func TestPrometheusAnswersEveryDashboardQuery(t *testing.T) {
	c := newCluster(t)
	c.install("-k", inCheckout("config/default"))
	replicas := []*replica{c.startOperator(c.build("manager")), c.startReplica(c.build("manager"))}
	c.kubectl("create", "serviceaccount", "prometheus")
	c.kubectl("create", "clusterrolebinding", "prometheus", "--clusterrole=seatgate-metrics-reader", "--serviceaccount=default:prometheus")
	c.expectScrape(replicas[0], "", http.StatusUnauthorized)
	c.expectScrape(replicas[0], c.token("default"), http.StatusForbidden)
	p := c.startPrometheus(c.token("prometheus"), replicas)
	p.await(`count(up == 1) == 2`)

	solver := pool("solver", 20)
	solver.Spec.AddOns = []v1.AddOn{{Name: "trial", Seats: 5, Expires: v1.NewInstant(time.Now().Add(24 * time.Hour))}}
	impossible := claim("default", "impossible", "solver", 26)
	impossible.Spec.WhenExhausted = v1.WhenExhaustedFail
	c.create(solver, impossible, licensedPod("default", "outlasts-the-jobs", "solver"))
	c.createJobs("solver", 200)

	queries := dashboardQueries(t)
	for _, query := range queries {
		p.await(query)
	}
	t.Logf("%d queries returned data", len(queries))
	p.await(`sum(seatgate_pool_capacity_seats) == 25`) // The standby adds nothing.
	p.await(`seatgate_namespace_used_seats{namespace="default"}`)
	p.await(`max_over_time(seatgate_pool_used_seats[10m]) == 25`)
	p.await(`ALERTS{alertname="SeatgatePoolExpiring", pool="solver"}`)
	p.await(`max_over_time(ALERTS{alertname="SeatgatePoolExhausted", pool="solver"}[10m])`)
	p.await(`absent(ALERTS{alertname="SeatgateNoLeader"})`)
	p.await(`seatgate_pool_stuck_holds == 0`)

	must(t, c.Client.Delete(t.Context(), solver))
	p.await(`absent({__name__=~"seatgate_.+", pool="solver"})`)
}

// createJobs is the demo's load.
func (c *cluster) createJobs(pool string, jobs int) {
	pod := licensedPod("", "", pool)
	pod.Annotations = map[string]string{controlplane.RunTimeAnnotation: "4s"}
	for n := range jobs {
		c.create(&batchv1.Job{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: fmt.Sprint("run-", n)},
			Spec:       batchv1.JobSpec{Template: corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}},
		})
	}
}

func (c *cluster) token(account string) string {
	config, err := c.ServiceAccountConfig(c.t.Context(), "default", account)
	must(c.t, err)
	return config.BearerToken
}

func (c *cluster) expectScrape(r *replica, token string, status int) {
	client, err := rest.HTTPClientFor(&rest.Config{BearerToken: token, TLSClientConfig: rest.TLSClientConfig{Insecure: true}})
	must(c.t, err)
	request, err := http.NewRequestWithContext(c.t.Context(), http.MethodGet, "https://"+r.metrics+"/metrics", nil)
	must(c.t, err)
	c.eventually(func() error {
		response, err := client.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		return contains(response.Status, http.StatusText(status))
	})
}

type prometheus struct {
	t   *testing.T
	api promv1.API
}

// scrapeConfig is what the Prometheus Operator makes of the ServiceMonitor, but for the discovery.
// The targets have a namespace label, as they would in a cluster.
const scrapeConfig = `
global: {scrape_interval: 1s, evaluation_interval: 1s}
rule_files: [rules.yaml]
scrape_configs:
- job_name: seatgate-metrics
  scheme: %s
  honor_labels: %t
  tls_config: {insecure_skip_verify: %t}
  authorization: {credentials: %q}
  static_configs:
  - {targets: [%q, %q], labels: {namespace: seatgate-system}}
`

func (c *cluster) startPrometheus(token string, replicas []*replica) prometheus {
	var monitor struct {
		Spec struct {
			Endpoints []struct {
				Scheme      string
				HonorLabels bool
				TLSConfig   struct{ InsecureSkipVerify bool }
			}
		}
	}
	readYAML(c.t, inCheckout("config/prometheus/monitor.yaml"), &monitor)
	endpoint, dir := monitor.Spec.Endpoints[0], rulesDir(c.t)
	config := fmt.Appendf(nil, scrapeConfig, endpoint.Scheme, endpoint.HonorLabels, endpoint.TLSConfig.InsecureSkipVerify,
		token, replicas[0].metrics, replicas[1].metrics)
	must(c.t, os.WriteFile(filepath.Join(dir, "prometheus.yaml"), config, 0o600))

	address, err := c.FreeAddress()
	must(c.t, err)
	process, err := c.StartProcess(exec.Command("prometheus", "--web.listen-address="+address,
		"--config.file="+filepath.Join(dir, "prometheus.yaml"), "--storage.tsdb.path="+filepath.Join(dir, "data")))
	must(c.t, err)
	c.t.Cleanup(process.Kill)
	must(c.t, process.WaitReady(c.t.Context(), controlplane.Answers("http://"+address+"/-/ready")))
	client, err := promapi.NewClient(promapi.Config{Address: "http://" + address})
	must(c.t, err)
	return prometheus{t: c.t, api: promv1.NewAPI(client)}
}

// await waits until query returns a number.
func (p prometheus) await(query string) {
	p.t.Helper()
	controlplane.Eventually(p.t, func() error {
		result, _, err := p.api.Query(p.t.Context(), query, time.Time{})
		if samples, _ := result.(model.Vector); len(samples) == 0 || math.IsNaN(float64(samples[0].Value)) {
			return fmt.Errorf("%s returns %v (error: %w)", query, result, err)
		}
		return nil
	})
}

func dashboardQueries(t *testing.T) (queries []string) {
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	readYAML(t, inCheckout("config/grafana/seatgate.json"), &dashboard)
	variables := strings.NewReplacer("$pool", ".+", "$__range", "10m", "$__rate_interval", "5m")
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, variables.Replace(target.Expr))
		}
	}
	if len(queries) == 0 {
		t.Fatal("the dashboard has no query")
	}
	return queries
}

func TestEveryAlertFires(t *testing.T) {
	dir := rulesDir(t)
	cases, err := os.ReadFile("testdata/alerts.yaml")
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "alerts.yaml"), cases, 0o600))
	run(t, exec.CommandContext(t.Context(), "promtool", "test", "rules", filepath.Join(dir, "alerts.yaml")))

	var rules struct {
		Groups []struct{ Rules []struct{ Alert string } }
	}
	readYAML(t, filepath.Join(dir, "rules.yaml"), &rules)
	for _, rule := range rules.Groups[0].Rules {
		must(t, contains(string(cases), fmt.Sprintf(`ALERTS{alertname=%q, alertstate="firing"`, rule.Alert)))
	}
}

// rulesDir returns a folder with the PrometheusRule's spec as rules.yaml.
func rulesDir(t *testing.T) string {
	var rule struct{ Spec json.RawMessage }
	readYAML(t, inCheckout("config/prometheus/rules.yaml"), &rule)
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "rules.yaml"), rule.Spec, 0o600))
	return dir
}

func readYAML[T any](t *testing.T, path string, into *T) {
	content, err := os.ReadFile(path)
	must(t, err)
	must(t, yaml.Unmarshal(content, into))
}
