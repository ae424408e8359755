package main

import (
	"context"
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestMain(m *testing.M) {
	if os.Getenv(controllerVariable) != "" {
		main()
		return
	}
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
		"peers":                "unexpected argument",
	} {
		if _, err := parseOptions([]string{arg}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", arg, err, want)
		}
	}
}
