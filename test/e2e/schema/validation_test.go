package schema_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

const (
	pool   = "SeatPool"
	claim  = "SeatClaim"
	report = "SeatReport"
	key    = "SeatKey"

	keyHash    = `hash: "sha256:e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"`
	reportSpec = `{observedAt: "2027-01-01T09:00:00Z", issued: 1, outside: 0}`

	fromZero      = "from 0 to 10000000"
	fromOne       = "from 1 to 10000000"
	durationRange = "from 5s to 720h"
	instantForms  = "a date such as 2027-04-01 or a time such as"
)

// A refusal is a spec that the API server must not take, and what its answer must name.
type refusal struct{ what, kind, spec, field, hint string }

func badCounts() []refusal {
	var all []refusal
	for _, c := range []struct{ kind, spec, field, hint string }{
		{pool, `{seats: %s}`, "spec.seats", fromZero},
		{pool, `{seats: 1, addOns: [{name: a, seats: %s}]}`, "spec.addOns[0].seats", fromOne},
		{pool, `{seats: 1, allowances: [{namespace: a, seats: %s}]}`, "spec.allowances[0].seats", fromOne},
		{pool, `{seats: 1, limits: [{namespace: a, seats: %s}]}`, "spec.limits[0].seats", fromOne},
		{pool, `{seats: 1, podsPerSeat: %s}`, "spec.podsPerSeat", "from 1 to 10000"},
		{pool, `{seats: 1, server: {feature: f, headroom: %s}}`, "spec.server.headroom", fromZero},
		{claim, `{pool: a, seats: %s}`, "spec.seats", fromOne},
		{claim, `{pool: a, with: [{pool: b, seats: %s}]}`, "spec.with[0].seats", fromOne},
	} {
		hints := map[string]string{
			"-1": c.hint, "10000001": c.hint, "2147483648": c.hint,
			"99999999999999999999": "integer", "many": "integer", `"3"`: "integer", "1.5": "integer",
		}
		if c.hint != fromZero {
			hints["0"] = c.hint
		}
		for count, hint := range hints {
			all = append(all, refusal{c.field + " of " + count, c.kind, fmt.Sprintf(c.spec, count), c.field, hint})
		}
	}
	return all
}

func badDurations() []refusal {
	var all []refusal
	for _, d := range []string{"", "1d", "5", "soon", "-5m", "4s", "721h", "1h 30m", "9999999999999h"} {
		all = append(all,
			refusal{"lease of " + d, claim, fmt.Sprintf(`{pool: a, leaseDuration: %q}`, d), "spec.leaseDuration", durationRange},
			refusal{"staleAfter of " + d, pool, fmt.Sprintf(`{seats: 1, server: {feature: f, staleAfter: %q}}`, d), "spec.server.staleAfter", durationRange})
	}
	return all
}

func badInstants() []refusal {
	var all []refusal
	for _, at := range []string{
		"", "1-apr-2027", "2027-4-1", "2027-02-30", "2027-13-01", "1969-12-31", "0000-01-01", "2027-04-01T09:00:00",
		"2027-04-01t09:00:00z", "2027-04-01 09:00:00Z", "2027-04-01T24:00:00Z", "2027-06-30T23:59:60Z", "2027-04-01T09:00:00+25:00",
	} {
		all = append(all,
			refusal{"starts " + at, pool, fmt.Sprintf(`{seats: 1, addOns: [{name: a, seats: 1, starts: %q}]}`, at), "spec.addOns[0].starts", instantForms},
			refusal{"expires " + at, pool, fmt.Sprintf(`{seats: 1, addOns: [{name: a, seats: 1, expires: %q}]}`, at), "spec.addOns[0].expires", instantForms},
			refusal{"observed " + at, report, fmt.Sprintf(`{issued: 1, outside: 0, observedAt: %q}`, at), "spec.observedAt", instantForms},
			refusal{"expires " + at, key, fmt.Sprintf(`{%s, expires: %q}`, keyHash, at), "spec.expires", instantForms})
	}
	return all
}

func badPools() []refusal {
	addOn := func(dates string) string { return `{seats: 1, addOns: [{name: a, seats: 1, ` + dates + `}]}` }
	selector := func(s string) string { return `{seats: 1, namespaceSelector: ` + s + `}` }
	return []refusal{
		{"no seats", pool, `{}`, "spec.seats", "Required"},
		{"an unknown mode", pool, `{seats: 1, mode: Audit}`, "spec.mode", `"Enforce", "Observe", "Paused"`},
		{"an unknown queueing", pool, `{seats: 1, queueing: Fair}`, "spec.queueing", `"Ordered", "Backfill"`},
		{"an unknown countBy", pool, `{seats: 1, countBy: Host}`, "spec.countBy", `"Request", "Machine"`},
		{"an address with a space", pool, `{seats: 1, server: {feature: f, address: "27000@a 27000@b"}}`, "spec.server.address", "such as 27000@"},
		{"an address that reads as a flag", pool, `{seats: 1, server: {feature: f, address: "-c"}}`, "spec.server.address", "such as 27000@"},
		{"an add-on twice", pool, `{seats: 1, addOns: [{name: a, seats: 1}, {name: a, seats: 2}]}`, "spec.addOns[1]", "Duplicate"},
		{"an allowance twice", pool, `{seats: 1, allowances: [{namespace: a, seats: 1}, {namespace: a, subject: "", seats: 2}]}`, "spec.allowances[1]", "Duplicate"},
		{"a limit twice", pool, `{seats: 1, limits: [{namespace: "*", subject: s, seats: 1}, {namespace: "*", subject: s, seats: 2}]}`, "spec.limits[1]", "Duplicate"},
		{"a group twice", pool, `{seats: 1, server: {feature: f, reservedFor: [g, g]}}`, "spec.server.reservedFor[1]", "Duplicate"},
		{"a server with no feature", pool, `{seats: 1, server: {}}`, "spec.server.feature", "Required"},
		{"an end before the start", pool, addOn(`starts: "2027-04-01", expires: "2027-01-01"`), "spec.addOns[0].expires", "later than starts"},
		{"an end at the start", pool, addOn(`starts: "2027-04-01", expires: "2027-04-01T00:00:00Z"`), "spec.addOns[0].expires", "later than starts"},
		{"an end before the start in another zone", pool, addOn(`starts: "2027-04-01", expires: "2027-04-01T01:00:00+02:00"`), "spec.addOns[0].expires", "later than starts"},
		{"add-ons that overflow", pool, `{seats: 1, addOns: ` + list(215, `{name: a%d, seats: 10000000}`) + `}`, "spec.addOns", "at most 1000000000"},
		{"allowances that overflow", pool, `{seats: 1, allowances: ` + list(215, `{namespace: a%d, seats: 10000000}`) + `}`, "spec.allowances", "at most 1000000000"},
		{"too many add-ons", pool, `{seats: 1, addOns: ` + list(257, `{name: a%d, seats: 1}`) + `}`, "spec.addOns", "at most 256"},
		{"too many limits", pool, `{seats: 1, limits: ` + list(1001, `{namespace: a%d, seats: 1}`) + `}`, "spec.limits", "at most 1000"},
		{"an allowance for each namespace", pool, `{seats: 1, allowances: [{namespace: "*", seats: 1}]}`, "spec.allowances[0].namespace", "should match"},
		{"an allowance for each subject", pool, `{seats: 1, allowances: [{namespace: a, subject: "*", seats: 1}]}`, "spec.allowances[0].subject", "for one subject"},
		{"a limit on a partial name", pool, `{seats: 1, limits: [{namespace: "team-*", seats: 1}]}`, "spec.limits[0].namespace", "should match"},
		{"In with no values", pool, selector(`{matchExpressions: [{key: a, operator: In}]}`), "spec.namespaceSelector.matchExpressions[0].values", "need values"},
		{"Exists with values", pool, selector(`{matchExpressions: [{key: a, operator: Exists, values: [b]}]}`), "spec.namespaceSelector.matchExpressions[0].values", "take none"},
		{"an unknown operator", pool, selector(`{matchExpressions: [{key: a, operator: Gt}]}`), "spec.namespaceSelector.matchExpressions[0].operator", `"In"`},
		{"a bad label value", pool, selector(`{matchLabels: {a: "b c"}}`), "spec.namespaceSelector.matchLabels.a", "should match"},
	}
}

func badRequests() []refusal {
	return []refusal{
		{"no pool", claim, `{}`, "spec.pool", "Required"},
		{"a bad pool name", claim, `{pool: Abaqus_CAE}`, "spec.pool", "should match"},
		{"a long pool name", claim, `{pool: ` + strings.Repeat("a", 64) + `}`, "spec.pool", "63"},
		{"a bad second pool name", claim, `{pool: a, with: [{pool: "b c"}]}`, "spec.with[0].pool", "should match"},
		{"the first pool again", claim, `{pool: a, with: [{pool: a}]}`, "spec.with", "must not name spec.pool again"},
		{"a pool twice", claim, `{pool: a, with: [{pool: b}, {pool: b, seats: 2}]}`, "spec.with[1]", "Duplicate"},
		{"nine pools", claim, `{pool: a, with: ` + list(8, `{pool: b%d}`) + `}`, "spec.with", "at most 7"},
		{"a long subject", claim, `{pool: a, subject: ` + strings.Repeat("s", 254) + `}`, "spec.subject", "253"},
		{"an unknown answer to exhaustion", claim, `{pool: a, whenExhausted: Retry}`, "spec.whenExhausted", `"Wait", "Fail"`},
		{"a bad class name", claim, `{pool: a, priorityClassName: Tape Out}`, "spec.priorityClassName", "should match"},
		{"negative outside use", report, `{observedAt: "2027-01-01", issued: 1, outside: -1}`, "spec.outside", "0"},
		{"a key in the clear", key, `{hash: secret}`, "spec.hash", "should match"},
		{"a bad pool name", key, `{` + keyHash + `, pools: ["A B"]}`, "spec.pools[0]", "should match"},
	}
}

func TestBadInputIsRefusedWithTheFieldAndWhatIsAllowed(t *testing.T) {
	t.Parallel()
	for _, group := range [][]refusal{badCounts(), badDurations(), badInstants(), badPools(), badRequests()} {
		for _, r := range group {
			t.Run(r.kind+" with "+r.what, func(t *testing.T) {
				err := plane.Client.Create(t.Context(), object(t, r.kind, "bad", r.spec), client.DryRunAll)
				wantInvalid(t, err, r.field, r.hint)
			})
		}
	}
}

func TestANameMustFitALabel(t *testing.T) {
	t.Parallel()
	for kind, spec := range map[string]string{pool: `{seats: 1}`, claim: `{pool: a}`, report: reportSpec, key: `{` + keyHash + `}`} {
		create := func(name string) error {
			return plane.Client.Create(t.Context(), object(t, kind, name, spec), client.DryRunAll)
		}
		if err := create(strings.Repeat("n", 63)); err != nil {
			t.Errorf("a %s with a name of 63 characters: %v", kind, err)
		}
		wantInvalid(t, create(strings.Repeat("n", 64)), "metadata.name", "63 characters")
		wantInvalid(t, create("Not_A_Name"), "metadata.name", "lower case")
	}
}

func TestWhatAClaimIsForCannotBeEdited(t *testing.T) {
	t.Parallel()
	full := create(t, claim, "fixed-full", `{pool: a, with: [{pool: b}, {pool: c}], subject: s, leaseDuration: 1m}`)
	plain := create(t, claim, "fixed-plain", `{pool: a}`)
	for _, c := range []struct {
		claim       *unstructured.Unstructured
		edit, field string
	}{
		{full, `{"pool": "z"}`, "spec.pool"},
		{full, `{"with": [{"pool": "b"}, {"pool": "z"}]}`, "spec.with"},
		{full, `{"with": [{"pool": "b"}]}`, "spec.with"},
		{full, `{"with": null}`, "spec.with"},
		{full, `{"subject": "z"}`, "spec.subject"},
		{full, `{"subject": null}`, "spec.subject"},
		{full, `{"leaseDuration": "2m"}`, "spec.leaseDuration"},
		{full, `{"leaseDuration": null}`, "spec.leaseDuration"},
		{plain, `{"with": [{"pool": "b"}]}`, "spec.with"},
		{plain, `{"subject": "s"}`, "spec.subject"},
		{plain, `{"leaseDuration": "1m"}`, "spec.leaseDuration"},
	} {
		wantInvalid(t, tryEdit(t, c.claim, c.edit), c.field, "immutable")
	}
}

func TestAClaimsCountsCanBeEdited(t *testing.T) {
	t.Parallel()
	editable := create(t, claim, "editable", `{pool: a, with: [{pool: b}, {pool: c}], subject: s, leaseDuration: 1m}`)
	for _, edit := range []string{
		`{"seats": 9}`,
		`{"with": [{"pool": "c", "seats": 4}, {"pool": "b"}]}`,
		`{"machine": "ws-114", "priorityClassName": "urgent", "whenExhausted": "Fail"}`,
	} {
		if err := tryEdit(t, editable, edit); err != nil {
			t.Errorf("%s: %v", edit, err)
		}
	}
}

func TestAStatusCannotHoldATimeThatGoCannotRead(t *testing.T) {
	t.Parallel()
	for kind, spec := range map[string]string{pool: `{seats: 1}`, claim: `{pool: a}`} {
		target := create(t, kind, "odd-times", spec)
		write := func(at string) error {
			patch := fmt.Appendf(nil, `{"status": {"conditions": [{"type": "Odd", "status": "True", "reason": "Odd", "message": "", "lastTransitionTime": %q}]}}`, at)
			return plane.Client.Status().Patch(t.Context(), target.DeepCopy(), client.RawPatch(types.MergePatchType, patch), client.DryRunAll)
		}
		if err := write("2027-04-01T09:00:00+02:00"); err != nil {
			t.Errorf("%s: %v", kind, err)
		}
		for _, at := range []string{"2027-04-01t09:00:00z", "2027-04-01T09:00:00ZTea", "2027-04-01T09:00:00+99:00", "2027-04-01T09:00:00x5Z", "9999-01-01T00:00:00Z"} {
			wantInvalid(t, write(at), "status.conditions", "lastTransitionTime")
		}
	}
}

// list writes a YAML list of n items, numbered by the format's one verb.
func list(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// object is untyped, so that it can say what the Go types cannot.
func object(t *testing.T, kind, name, spec string) *unstructured.Unstructured {
	t.Helper()
	text := fmt.Sprintf("{apiVersion: seatgate.dev/v1, kind: %s, metadata: {name: %s, namespace: default}, spec: %s}", kind, name, spec)
	var u unstructured.Unstructured
	if err := yaml.Unmarshal([]byte(text), &u); err != nil {
		t.Fatal(err)
	}
	return &u
}

func create(t *testing.T, kind, name, spec string) *unstructured.Unstructured {
	t.Helper()
	u := object(t, kind, name, spec)
	if err := plane.Client.Create(t.Context(), u, client.FieldValidation("Strict")); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := plane.Client.Delete(context.WithoutCancel(t.Context()), u); err != nil {
			t.Error(err)
		}
	})
	return u
}

func tryEdit(t *testing.T, u *unstructured.Unstructured, spec string) error {
	t.Helper()
	patch := client.RawPatch(types.MergePatchType, []byte(`{"spec": `+spec+`}`))
	return plane.Client.Patch(t.Context(), u.DeepCopy(), patch, client.DryRunAll)
}

func wantInvalid(t *testing.T, err error, field, hint string) {
	t.Helper()
	if !apierrors.IsInvalid(err) || !strings.Contains(err.Error(), field) || !strings.Contains(err.Error(), hint) {
		t.Errorf("want a refusal that names %q and says %q, got: %v", field, hint, err)
	}
}
