package licfile

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/license/licensetest"
)

// importedAt is late in its day, which must make no difference.
var importedAt = time.Date(2027, time.January, 2, 23, 0, 0, 0, time.UTC)

func readPools(text string) ([]v1.SeatPool, []Note, error) {
	var files Files
	if err := files.Read("f", strings.NewReader(text)); err != nil {
		return nil, nil, err
	}
	return files.Pools(importedAt)
}

// importText writes pools as "name=seats+addOn[starts,expires)", and notes as they are shown.
func importText(t *testing.T, text string) (pools, notes string) {
	t.Helper()
	read, noted, err := readPools(text)
	if err != nil {
		t.Fatal(err)
	}
	for _, pool := range read {
		pools += fmt.Sprintf(" %s=%d", pool.Name, pool.Spec.Seats)
		for _, addOn := range pool.Spec.AddOns {
			pools += fmt.Sprintf("+%d[%s,%s)", addOn.Seats, addOn.Starts, addOn.Expires)
		}
	}
	for _, note := range noted {
		notes += note.String() + "\n"
	}
	return strings.TrimSpace(pools), notes
}

func TestAWholeFile(t *testing.T) {
	for name, want := range map[string][2]string{
		"flexnet.lic": {"mesh-gen=10 render=5 solver=76+8[2027-07-01,2028-01-01)+24[,2027-04-01)", `f:12: Solver: left out: UPGRADE changes the version of seats and adds none
f:17: viewer: left out: uncounted
f:18: desk: left out: node-locked
f:20: trial: left out: expired after 2026-11-30
`},
		"rlm.lic": {"comp=0+20[,2027-07-01) paint=6", "f:4: paint: left out: superseded by f:7\nf:11: desk: left out: node-locked\n"},
	} {
		pools, notes := importText(t, licensetest.Fixture(t, "testdata/"+name))
		if diff := cmp.Diff(want, [2]string{pools, notes}); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestTheVendorsRules(t *testing.T) {
	for _, test := range []struct{ rule, lines, pools, note string }{
		{"only the first FEATURE counts", "FEATURE a v 1 permanent 3|FEATURE a v 2 permanent 5", "a=3", "f:2: a: left out: only the first"},
		{"an uncounted FEATURE is not the first", "FEATURE a v 1 permanent 0 HOSTID=ANY|FEATURE a v 1 permanent 5", "a=5", "uncounted"},
		{"an expired FEATURE is not the first", "FEATURE a v 1 1-jan-2027 3|FEATURE a v 1 permanent 5", "a=5", "expired after 2027-01-01"},
		{"INCREMENT adds", "FEATURE a v 1 permanent 3|INCREMENT a v 1 1-jan-0000 5 SIGN=1|INCREMENT a v 1 1-jan-0000 5 SIGN=2", "a=13", ""},
		{"a copy counts once", `INCREMENT a v 1 permanent 5 SIGN="AB CD"|INCREMENT a v 1 permanent 5 asset_info=x SIGN="AB \|CD"`, "a=5", "a duplicate of f:1"},
		{"old keys tell lines apart", `INCREMENT a v 1.0 1-jan-0 5 0123456789AB ""|INCREMENT a v 1.0 1-jan-0 5|0123456789AC`, "a=10", ""},
		{"the last day counts", "INCREMENT a v 1 2-jan-2027 5", "a=0+5[,2027-01-03)", ""},
		{"equal terms merge", "INCREMENT a v 1 1-feb-2027 5|INCREMENT a v 2 01-Feb-2027 1", "a=0+6[,2027-02-02)", ""},
		{"START", "INCREMENT a v 1 permanent 5 START=2-jan-2027|INCREMENT a v 1 permanent 1 START=3-jan-2027", "a=5+1[2027-01-03,)", ""},
		{"START after the end", "INCREMENT a v 1 1-feb-2027 5 START=2-feb-2027", "", "expires before it starts"},
		{"the year 9999", "INCREMENT a v 1 31-dec-9999 5", "a=5", ""},
		{"a huge count", "INCREMENT a v 1 permanent 2147483647", "a=10000000", "capped"},
		{"a serial number locks nothing", "INCREMENT a v 1 permanent 5 HOSTID=ID=42|INCREMENT a v 1 permanent 1 HOSTID=\\|ANY", "a=6", ""},
		{"SUPERSEDE", "INCREMENT a v 1 permanent 4 SUPERSEDE ISSUED=1-jan-2026|INCREMENT a v 1 permanent 3 SUPERSEDE START=1-jan-2026|INCREMENT a v 1 permanent 1 ISSUED=1-jan-2025|INCREMENT a v 1 permanent 9", "a=7", "f:3: a: left out: superseded by f:1"},
		{"SUPERSEDE with a list", `FEATURE a v 1 permanent 1|FEATURE b v 1 permanent 1|FEATURE b w 1 permanent 2|FEATURE c v 1 permanent 4 SUPERSEDE="a b" ISSUED=1-jan-2026`, "b=2 c=4", "superseded"},
		{"SUPERSEDE_SIGN", `INCREMENT a v 1 permanent 1 SIGN="AB CD"|INCREMENT a v 1 permanent 2 SIGN=EF|INCREMENT a v 1 permanent 4 SUPERSEDE_SIGN={b:00, a:ABCD}`, "a=6", "f:1: a: left out: superseded by f:3"},
		{"a package alone", "PACKAGE p v 1.0 COMPONENTS=a", "", "no FEATURE or INCREMENT line enables"},
		{"a package of another version", "PACKAGE p v 1.0 COMPONENTS=a|FEATURE p v 10 permanent 2", "p=2", "enables"},
		{"a package of any version", `PACKAGE p v COMPONENTS="a b:1:3"|INCREMENT p v 7 permanent 2|INCREMENT a v 1 permanent 1`, "a=3 b=6", ""},
		{"a suite", `PACKAGE p v 1 COMPONENTS="a b" OPTIONS=SUITE|FEATURE p v 1 permanent 2`, "a=2 b=2 p=2", ""},
		{"a superseded package", "PACKAGE p v 1 COMPONENTS=a|PACKAGE p v 1 COMPONENTS=b SUPERSEDE ISSUED=1-jan-2026|FEATURE p v 1 permanent 2", "b=2", "superseded by f:2"},
		{"a package's superseded seats", "PACKAGE p v COMPONENTS=a|INCREMENT p v 1 permanent 2|INCREMENT p v 1 permanent 3 SUPERSEDE ISSUED=1-jan-2026", "a=3", "superseded by f:3"},
		{"RLM's FEATURE adds", "ISV v|FEATURE v a 1 permanent 2|FEATURE V A 2 permanent 3", "a=5", ""},
		{"RLM replaces everything", "LICENSE v a 1 permanent 2|LICENSE v b 1 permanent 3 replace=* issued=2026-01-01", "b=3", "superseded"},
		{"RLM's single", "LICENSE v a 1 permanent single hostid=x", "", "node-locked"},
		{"RLM's tokens", `LICENSE v a 1 permanent token token="<b 1.0 5>"`, "", "token-based"},
		{"RLM's UPGRADE", "UPGRADE v a 1.0 2.0 permanent 5 sig=x", "", "a: left out: UPGRADE"},
		{"one name, two vendors", "FEATURE gui v 1 permanent 1|FEATURE gui w 1 permanent 2", "gui-v=1 gui-w=2", ""},
		{"a plain name stays plain", "FEATURE gui v 1 permanent 1|FEATURE gui w 1 permanent 2|FEATURE gui_x x 1 permanent 3", "gui-v=1 gui-w=2 gui-x=3", ""},
		{"a line broken early", "INCREMENT a v|1.0 permanent 5", "a=5", ""},
		{"joined files", "FEATURE a v 1 permanent 1|\ufeffFEATURE b v 1 permanent 2", "a=1 b=2", ""},
	} {
		t.Run(test.rule, func(t *testing.T) {
			pools, notes := importText(t, strings.ReplaceAll(test.lines, "|", "\n"))
			if pools != test.pools || !strings.Contains(notes, test.note) || (notes == "") != (test.note == "") {
				t.Errorf("got %q with notes %q, want %q with %q", pools, notes, test.pools, test.note)
			}
		})
	}
}

func TestAnUnclearFileIsAnErrorWithItsLine(t *testing.T) {
	for lines, want := range map[string]string{
		`FEATURE a v 1 permanent 1 SIGN="AB|FEATURE b v 1 permanent 1 SIGN="CD"`: "f:1: a quote is left open",
		`FEATURE a v 1 permanent 1 \|SIGN="AB|CD"`:                               "f:2: a quote is left open",
		`#|FEATURE a v 1 permanent 1 SIGN="AB`:                                   "f:2: a quote is left open",
		"FEATURE a v 1 01/02/2027 1":                                             `f:1: the expiry date "01/02/2027"`,
		"FEATURE a v 1 1-jan-27 1":                                               `f:1: the expiry date "1-jan-27"`,
		"FEATURE a v 1 30-feb-2027 1":                                            `f:1: the expiry date "30-feb-2027"`,
		"FEATURE a v 1 permanent 1 START=soon":                                   `f:1: the start date "soon"`,
		"FEATURE a v 1 permanent 1,000":                                          `f:1: the count "1,000"`,
		"FEATURE a v 1 permanent -1":                                             `f:1: the count "-1"`,
		"FEATURE a v 1":                                                          "f:1: FEATURE needs",
		"FEATURE a v 1 permanent 1|INCREMNT a v 1 permanent 1 SIGN=AB":           "f:2: this looks like a licence",
		"> FEATURE a v 1 permanent 1":                                            "f:1: this looks like a licence",
		"FEATURE a v 1 permanent 1 FEATURE b v 1 permanent 1":                    "f:1: FEATURE stands inside",
		"PACKAGE p v 1 COMPONENTS=a:1:x":                                         `f:1: the component "a:1:x"`,
		"F\x00E\x00A\x00":                                                        "f:1: not text",
		"SERVER lic1 ANY":                                                        "f is no licence file",
	} {
		_, _, err := readPools(strings.ReplaceAll(lines, "|", "\n"))
		licensetest.WantError(t, err, want)
	}
}

func TestWhatNoPoolCouldHoldIsRefused(t *testing.T) {
	var terms, packages strings.Builder
	packages.WriteString(`PACKAGE p v COMPONENTS="` + strings.Repeat("a ", 1000) + "\"\n")
	for i := range v1.MaxAddOns + 1 {
		fmt.Fprintf(&terms, "INCREMENT a v 1 1-jan-%d 1\n", 2030+i)
		fmt.Fprintf(&packages, "INCREMENT p v %d permanent 1\n", i)
	}
	_, _, err := readPools(terms.String())
	licensetest.WantError(t, err, "257 different terms")
	_, _, err = readPools(packages.String())
	licensetest.WantError(t, err, "more than 250000 licences")
}

func TestNoSignatureOrHostIDIsCopiedOut(t *testing.T) {
	pools, notes, err := readPools(licensetest.Fixture(t, "testdata/flexnet.lic") + licensetest.Fixture(t, "testdata/rlm.lic"))
	if err != nil {
		t.Fatal(err)
	}
	data, err := json.Marshal(pools)
	if out := fmt.Sprint(string(data), notes); err != nil || strings.Contains(out, "5EC0") || strings.Contains(out, "0a1b2c") {
		t.Errorf("got %s, %v", out, err)
	}
}

func TestNamesAreValidDistinctAndFreeOfOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		products := rapid.SliceOfDistinct(rapid.Custom(func(t *rapid.T) product {
			return product{rapid.StringMatching(`[aA_]`).Draw(t, "vendor"), rapid.StringMatching(`(x{70})?[aA_é-]{1,3}`).Draw(t, "feature")}
		}), rapid.ID).Draw(t, "products")
		names := poolNames(products)
		if len(names) != len(products) {
			t.Fatalf("%d names for %d products", len(names), len(products))
		}
		slices.Reverse(products)
		again := poolNames(append(products, product{"other", "unrelated"}))
		for name, p := range names {
			if again[name] != p || len(validation.IsDNS1123Label(name)) > 0 {
				t.Fatalf("%q names %v and then %v", name, p, again[name])
			}
		}
	})
}

func TestTextAsPeopleSaveItReadsLikeTheCleanFile(t *testing.T) {
	for way, save := range licensetest.WaysToSave(t) {
		t.Run(way, func(t *testing.T) {
			for _, path := range []string{"testdata/flexnet.lic", "testdata/rlm.lic"} {
				clean := licensetest.Fixture(t, path)
				want, _ := importText(t, clean)
				got, _ := importText(t, save(clean))
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("%s (-clean +saved):\n%s", path, diff)
				}
			}
		})
	}
}

func TestEndlessInputIsRefusedAtTheLimit(t *testing.T) {
	licensetest.WantLimit(t, 16, new(Files).Read)
}

func FuzzLicenseFile(f *testing.F) {
	f.Add(licensetest.Fixture(f, "testdata/flexnet.lic"))
	f.Add(licensetest.Fixture(f, "testdata/rlm.lic"))
	f.Fuzz(func(t *testing.T, text string) {
		pools, _, _ := readPools(text)
		for _, pool := range pools {
			valid := len(validation.IsDNS1123Label(pool.Name)) == 0 && pool.Spec.Seats >= 0 && pool.Spec.Seats <= v1.MaxSeats
			for _, addOn := range pool.Spec.AddOns {
				starts, hasStart := addOn.Starts.Time()
				expires, hasEnd := addOn.Expires.Time()
				valid = valid && addOn.Seats > 0 && (hasStart || hasEnd) && (!hasEnd || expires.After(starts))
			}
			if !valid {
				t.Errorf("the API would refuse %+v", pool)
			}
		}
	})
}

func BenchmarkLicenseFile(b *testing.B) {
	for _, lines := range []int{1_000, 10_000, 100_000} {
		var text strings.Builder
		for i := range lines {
			fmt.Fprintf(&text, "INCREMENT f%d acmelm 4.0 31-dec-%d 5 ISSUED=2-jan-2026 SIGN=\"%016X 5EC0 DE01\"\n", i/4, 2027+i%4, i)
		}
		b.Run(fmt.Sprint(lines, "-lines"), func(b *testing.B) {
			for b.Loop() {
				if pools, _, err := readPools(text.String()); err != nil || len(pools) != lines/4 {
					b.Fatal(len(pools), err)
				}
			}
		})
	}
}
