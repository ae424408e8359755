package vendors

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/license"
	"seatgate.dev/seatgate/internal/license/licensetest"
)

const (
	flexNetReport = "../flexnet/testdata/lmstat.txt"
	rlmReport     = "../rlm/testdata/rlmstat.txt"
)

func readStatus(t testing.TB, text string) *license.Status {
	t.Helper()
	status, err := ReadStatus("f", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return status
}

// uses writes each feature that has counts as "inUse/issued checkouts reservations".
func uses(t *testing.T, text string) map[string]string {
	t.Helper()
	status := readStatus(t, text)
	all := map[string]string{}
	for _, f := range status.Features {
		if use, err := status.Use(f.Name, f.Vendor); err == nil {
			all[f.Vendor+"/"+f.Name] = fmt.Sprintf("%d/%d %v %v", use.InUse, use.Issued, use.Checkouts, use.Reservations)
		}
	}
	return all
}

func TestBothVendorsReportsInOne(t *testing.T) {
	want := map[string]string{
		"acmelm/Solver": "35/100 [{ws-114 12} {LAPTOP-7 1} {crash-0 16}] [{cluster 6}]",
		"acmelm/render": "0/1 [] []",
		"acme/paint":    "5/10 [{laptop-7 3} {ws-114 1}] []",
	}
	flexNet, rlm := licensetest.Fixture(t, flexNetReport), licensetest.Fixture(t, rlmReport)
	for _, text := range []string{flexNet + rlm, rlm + flexNet, flexNet + rlm + flexNet + rlm} {
		if diff := cmp.Diff(want, uses(t, text)); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func TestFindingAFeature(t *testing.T) {
	users := func(name string, issued, inUse int) string {
		return fmt.Sprintf("Users of %s: (Total of %d licenses issued; Total of %d licenses in use)|", name, issued, inUse)
	}
	const one, two, down = "License server status: 1@a,1@b|", "License server status: 2@c|", "Error getting status: Cannot connect (-15)|"
	for _, test := range []struct{ name, lines, vendor, want string }{
		{"servers add up", one + users("f", 5, 1) + two + users("f", 3, 2), "", "3/8"},
		{"a server listed twice", one + users("f", 5, 1) + "License server status: 1@B,1@A|" + users("f", 5, 2), "", "2/5"},
		{"another server is down", down + two + users("f", 3, 2), "", "2/3"},
		{"any letter case", users("F", 3, 2), "", "2/3"},
		{"the exact case first", users("F", 3, 2) + users("f", 9, 0), "", "0/9"},
		{"a vendor by its daemon", "v: UP v11|" + users("f", 5, 0) + "w: UP v11|" + users("f", 3, 0), "V", "0/5"},
		{"an idle feature of no known vendor", "v: UP v11|w: UP v11|" + users("f", 5, 0) + users("f", 3, 1) + `"f" v1, vendor: w`, "v", "0/5"},
		{"two vendors", "v: UP v11|" + users("f", 5, 0) + "w: UP v11|" + users("f", 3, 0), "", "name one in spec.server.vendor"},
		{"another vendor's", "w: UP v11|" + users("f", 3, 0), "v", "not in the report"},
		{"counted beside uncounted", "Users of f: (Uncounted, node-locked)|" + users("f", 3, 1), "", "1/3"},
		{"uncounted", "Users of f: (Uncounted, node-locked)", "", "is uncounted"},
		{"reserved on a line of its own", "Users of f: (Total of 9 licenses issued; Total of 2 floating non-reserved licenses in use)|(Total of 0 users queued; Total of 3 licenses reserved)", "", "5/9"},
		{"an error for counts", users("f", 3, 1) + two + "Users of f: (Error: 1 licenses, unsupported)", "", "has no counts: f:3: (Error"},
		{"no users to be had", "Cannot get users of f: No such feature exists. (-5,222)", "", "has no counts: f:1: No such"},
		{"cut short", "Users of f: (Total of 9 licenses issued; Total of 1", "", "has no counts"},
		{"too large a count", users("f", 1<<31, 0), "", "has no counts"},
		{"RLM cut short", "v license pool status on a (port 1)|f v1.0|count: 9, # reservations: 0, inuse: 1", "", "has no counts: f:2"},
	} {
		t.Run(test.name, func(t *testing.T) {
			use, err := readStatus(t, strings.ReplaceAll(test.lines, "|", "\n")).Use("f", test.vendor)
			if got := fmt.Sprintf("%d/%d", use.InUse, use.Issued); got != test.want {
				licensetest.WantError(t, err, test.want)
			}
		})
	}
}

func TestAnAddressGoesByPortForFlexNetAndByHostForRLM(t *testing.T) {
	status := readStatus(t, `License server status: 27000@a
Users of f: (Total of 1 license issued; Total of 0 licenses in use)
License server status: 27001@a
Users of f: (Total of 2 licenses issued; Total of 0 licenses in use)
v license pool status on b (port 40213)
f v1.0
count: 4, # reservations: 0, inuse: 0, exp: permanent
`)
	for address, want := range map[string]int64{"27000@a": 1, "27001@a": 2, "5053@b": 4} {
		if use, err := status.UseAt(address, "f", ""); use.Issued != want {
			t.Errorf("%s has issued %d, want %d: %v", address, use.Issued, want, err)
		}
	}
}

func TestSilenceIsUnknownAndNeverZero(t *testing.T) {
	for text, want := range map[string]string{
		"lmstat\n\nError getting status: Cannot connect to license server (-15)": "did not answer: f:3: Error getting status",
		"rlmutil v15.1\nError connecting to \"rlm\" server":                      "did not answer: f:2: Error connecting",
		"lic1: license server UP v11\nacmelm: The desired vendor daemon is down": "did not answer: f:2: acmelm",
		"lic1: license server UP v11\nacmelm: UP v11":                            "lists no features",
		"": "lists no features",
	} {
		_, err := ReadStatus("f", strings.NewReader(text))
		licensetest.WantError(t, err, want)
	}
}

func TestTextAsPeopleSaveItReadsLikeTheCleanFile(t *testing.T) {
	for way, save := range licensetest.WaysToSave(t) {
		t.Run(way, func(t *testing.T) {
			for _, path := range []string{flexNetReport, rlmReport} {
				clean := licensetest.Fixture(t, path)
				if diff := cmp.Diff(uses(t, clean), uses(t, save(clean))); diff != "" {
					t.Errorf("%s (-clean +saved):\n%s", path, diff)
				}
			}
		})
	}
}

func TestEndlessInputIsRefusedAtTheLimit(t *testing.T) {
	licensetest.WantLimit(t, 64, func(name string, r io.Reader) error {
		_, err := ReadStatus(name, r)
		return err
	})
}

func FuzzStatus(f *testing.F) {
	f.Add(licensetest.Fixture(f, flexNetReport))
	f.Add(licensetest.Fixture(f, rlmReport))
	f.Fuzz(func(t *testing.T, text string) {
		status, err := ReadStatus("f", strings.NewReader(text))
		if err != nil {
			return
		}
		for _, feature := range status.Features {
			use, _ := status.Use(feature.Name, "")
			report := use.Report(v1.LicenseServer{}, []license.Holder{{Seats: 2, Hosts: []string{"ws-114"}}}, time.Time{})
			if outside := int64(report.Outside); report.Issued < 0 || outside < 0 || outside > use.InUse || outside < min(use.InUse-2, 1<<31-1) {
				t.Errorf("%d in use and 2 held gave %+v", use.InUse, report)
			}
		}
	})
}

func BenchmarkStatus(b *testing.B) {
	for _, checkouts := range []int{10_000, 100_000} {
		var flexNet, rlm strings.Builder
		fmt.Fprintf(&flexNet, "Users of f:  (Total of %d licenses issued;  Total of %[1]d licenses in use)\n", 2*checkouts)
		fmt.Fprintf(&rlm, "v license pool status on a (port 1)\nf v1\ncount: %d, # reservations: 0, inuse: %[1]d, exp: permanent\n", 2*checkouts)
		for i := range checkouts {
			fmt.Fprintf(&flexNet, "    user%d host-%[1]d /dev/tty (v4.0) (lic1.example.com/27000 %[1]d), start Sat 1/2 8:05, 2 licenses\n", i)
			fmt.Fprintf(&rlm, "\tf v1: user%d@host-%[1]d 2/0 at 01/02 08:30  (handle: %[1]x)\n", i)
		}
		for _, tool := range [][2]string{{"lmstat", flexNet.String()}, {"rlmstat", rlm.String()}} {
			b.Run(fmt.Sprint(tool[0], "-", checkouts, "-checkouts"), func(b *testing.B) {
				for b.Loop() {
					if use, err := readStatus(b, tool[1]).Use("f", ""); err != nil || len(use.Checkouts) != checkouts {
						b.Fatal(len(use.Checkouts), err)
					}
				}
			})
		}
	}
}
