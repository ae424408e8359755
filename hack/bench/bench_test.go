package main

import (
	"context"
	"encoding/xml"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

func TestMain(m *testing.M) {
	if os.Getenv(controllerVariable) != "" {
		main()
		return
	}
	log.SetLogger(logr.Discard())
	m.Run()
}

// The floor counts nothing, so it is right where all requests fit and wrong where some must wait.
func TestAResultThatIsWrongIsRefused(t *testing.T) {
	opts, err := parseOptions([]string{"-size=20", "-samples=3", "-out=" + t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	b := &bench{options: opts, table: &table{}}
	if err := b.onNewCluster(t.Context(), "floor", func(ctx context.Context, c *cluster) error {
		if err := floor().measure(ctx, c); err != nil {
			return err
		}
		oversold, err := c.newTenant(ctx, floor(), "oversold", 0)
		if err != nil {
			return err
		}
		if _, err := oversold.timeRequest(ctx); err != nil {
			return err
		}
		if err := oversold.check(1); err == nil {
			t.Error("two holders of one seat passed the check")
		}
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	if writes := b.table.cells[cell{burstWrites, "floor"}].median(); writes < 2 || writes >= 3 {
		t.Errorf("the floor made %v writes a grant, want a create and a patch", writes)
	}
}

// runTiny runs a suite at a size that shows only that it works.
func runTiny(t *testing.T, run func(context.Context, *bench) error, args ...string) *table {
	t.Helper()
	opts, err := parseOptions(append(args, "-rounds=1", "-samples=3", "-out="+t.TempDir()))
	if err != nil {
		t.Fatal(err)
	}
	b := &bench{options: opts, table: &table{}}
	if err := run(t.Context(), b); err != nil {
		t.Fatal(err)
	}
	return b.table
}

func TestShapesGivesTheCPUTimeOfAHandOff(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has a CPU clock for another process")
	}
	t.Parallel()
	chosen := []string{"identical", "namespace", "count"}
	got := runTiny(t, runShapes, "-waiters=20", "-shapes="+strings.Join(chosen, ","))
	for _, name := range chosen {
		for _, row := range []figure{medianCPU, meanCPU} {
			if multiple, ok := got.ratio(checkout.figure(row), name, "identical"); !ok || multiple <= 0 {
				t.Errorf("%s has no %q:\n%s", name, row.name, shapesReport(got))
			}
		}
	}
}

func TestIsolationGivesFiguresEvenIfWritesHang(t *testing.T) {
	t.Parallel()
	chosen := []string{"rest", "hung-shared", "tokens"}
	got := runTiny(t, runIsolation, "-drain=20", "-pools=5", "-window=1s", "-disturbances="+strings.Join(chosen, ","))
	if !cmp.Equal(chosen, got.columns) || len(got.cells) != len(got.rows)*len(chosen) {
		t.Fatalf("figures are missing:\n%s", isolationReport(got))
	}
	if drained := got.cells[cell{checkout.figure(drainedOnA), "hung-shared"}].median(); drained > 0 {
		t.Errorf("%v pods were granted on A, so its writes did not hang", drained)
	}
}

// The baseline is a program that ends at once, so the run fails only if it is the one that is started.
func TestTheBaselineIsTheBinaryThatWasGiven(t *testing.T) {
	opts, err := parseOptions([]string{"-baseline=false", "-systems=seatgate", "-out=" + t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	chosen := opts.chosenPeers()
	if diff := cmp.Diff([]string{"seatgate", "baseline"}, namesOf(chosen, func(s system) string { return s.name })); diff != "" {
		t.Fatal(diff)
	}
	b := &bench{options: opts, table: &table{}}
	if err := b.onNewCluster(t.Context(), "baseline", chosen[1].start); err == nil || !strings.Contains(err.Error(), "false is not ready") {
		t.Errorf("got %v, want the baseline's failure to start", err)
	}
}

func sampleTable() *table {
	var t table
	for _, seconds := range []float64{3, 2, 2.5} {
		t.add(burstTime, "seatgate", seconds)
	}
	t.add(burstTime, "kueue", 20)
	t.add(burstTime, "kueue", 30)
	t.add(peakMemory, "kueue", 1234.5)
	return &t
}

func TestReportGivesMediansSpreadAndOnlyTheRatiosThatWereMeasured(t *testing.T) {
	want := `| Figure | seatgate | kueue |
|---|---|---|
| Burst: all ask at once, and fit | 2.5 s (2–3) | 25 s (20–30) |
| Peak memory |  | 1234 MB |

| Figure | Systems | Ratio of medians |
|---|---|---|
| Burst: all ask at once, and fit | kueue / seatgate | 10 |
`
	if diff := cmp.Diff(want, peersReport(sampleTable())); diff != "" {
		t.Error(diff)
	}
}

func TestChartDrawsBarsToScale(t *testing.T) {
	path := filepath.Join(t.TempDir(), "chart.svg")
	if err := writeChart(path, sampleTable()); err != nil {
		t.Fatal(err)
	}
	svg, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	type rect struct {
		Width int `xml:"width,attr"`
	}
	var drawn struct {
		Bars []rect `xml:"g>g>rect"`
	}
	if err := xml.Unmarshal(svg, &drawn); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]rect{{longestBar / 10}, {longestBar}, {longestBar}}, drawn.Bars); diff != "" {
		t.Error(diff)
	}
}

func TestBadOptionsSayWhatIsAllowed(t *testing.T) {
	for arg, want := range map[string]string{
		"-systems=floor,slurm": `"slurm" is not one of floor, cas`,
		"-size=0":              "from 1 to 500000",
		"-kueue=manager":       "go together",
		"-churn=2h":            "from 1s to 1h",
		"-window=0s":           "from 1s to 1m",
		"-baseline=./missing":  "no such file",
		"peers":                "unexpected argument",
	} {
		if _, err := parseOptions([]string{arg}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", arg, err, want)
		}
	}
}
