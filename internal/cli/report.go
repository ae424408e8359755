package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/license"
	"seatgate.dev/seatgate/internal/license/vendors"
)

// The values of --dry-run, as kubectl has them.
const (
	dryRunNone   = "none"
	dryRunClient = "client"
	dryRunServer = "server"
)

type reportOptions struct {
	dryRun, address string
	output          outputFormat
}

func (p *plugin) reportCommand() *cobra.Command {
	var options reportOptions
	cmd := &cobra.Command{
		Use:   "report FILE|-",
		Short: "Tell the pools what a FlexNet or RLM server has in use",
		Long: `Read the output of lmstat -a or rlmstat -a, and write a SeatReport for each pool whose spec.server
names a feature in it. A pool with spec.server.address gets the counts of that server only. The report is
dated now, so give it fresh output.

A feature whose counts are unknown gets no report. Its pool goes stale and stops granting.`,
		Example: `  lmutil lmstat -a -c 27000@lic1 | kubectl seats report -
  rlmutil rlmstat -a -c 5053@lic1 | kubectl seats report --dry-run -`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return p.report(cmd.Context(), args[0], options) },
	}
	cmd.Flags().StringVar(&options.dryRun, "dry-run", dryRunNone,
		`"client" shows the features that were read, and needs no cluster; "server" shows the reports that would be written`)
	cmd.Flags().Lookup("dry-run").NoOptDefVal = dryRunClient
	cmd.Flags().StringVar(&options.address, "address", "", "The spec.server.address that the input is from, if the server gives itself another name")
	options.output.addFlag(cmd)
	return cmd
}

func (p *plugin) report(ctx context.Context, path string, options reportOptions) error {
	if options.dryRun != dryRunNone && options.dryRun != dryRunClient && options.dryRun != dryRunServer {
		return fmt.Errorf("--dry-run=%q must be none, client or server", options.dryRun)
	}
	// The time is taken first: at the other end of a pipe, the server may be slow to answer.
	observed := p.clock.Now()
	status, err := p.readServerStatus(path)
	if err != nil {
		return err
	}
	if options.dryRun == dryRunClient {
		return printAs(p.Out, options.output, featureViews(status), printFeatures)
	}
	s, err := p.snapshotOfHolders(ctx)
	if err != nil {
		return err
	}
	if err := checkAddress(options.address, status, s); err != nil {
		return err
	}
	reports, unknown := p.reportsOf(status, options.address, s, observed)
	if options.dryRun == dryRunServer {
		fmt.Fprintln(p.ErrOut, "This is a dry run: nothing is stored.")
		return errors.Join(unknown, p.storeReports(ctx, client.NewDryRunClient(s.client), reports, options.output))
	}
	return errors.Join(unknown, p.storeReports(ctx, s.client, reports, options.output))
}

func (p *plugin) readServerStatus(path string) (status *license.Status, err error) {
	err = p.readInput(path, func(name string, r io.Reader) (err error) {
		status, err = vendors.ReadStatus(name, r)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, failure := range status.Failures {
		fmt.Fprintln(p.ErrOut, "warning:", printable(failure))
	}
	return status, nil
}

// snapshotOfHolders needs every holder, or the checkouts of the unseen ones would count twice.
func (p *plugin) snapshotOfHolders(ctx context.Context) (*snapshot, error) {
	s, err := p.newSnapshot()
	if err != nil {
		return nil, err
	}
	if err := s.load(ctx, s.loadPools, s.loadClaims, s.loadPods); err != nil {
		return nil, err
	}
	if !s.whole() {
		return nil, fmt.Errorf("a report needs every holder, and you may not list %s", strings.Join(s.unseen, ", "))
	}
	return s, nil
}

// reportsOf returns the reports that can be made, and an error for those whose counts are unknown.
// A pool whose feature is absent may be another server's, and is no error.
func (p *plugin) reportsOf(status *license.Status, from string, s *snapshot, observed time.Time) (reports []v1.SeatReport, unknown error) {
	for _, name := range s.PoolNames() {
		spec := &s.Pool(name).Spec
		if spec.Server == nil {
			continue
		}
		switch use, err := useOf(status, from, spec.Server); {
		case errors.Is(err, license.ErrNotListed):
			fmt.Fprintf(p.ErrOut, "pool %s is skipped: %s\n", name, printable(err.Error()))
		case err != nil:
			unknown = errors.Join(unknown, fmt.Errorf("pool %s gets no report: %w", name, err))
		default:
			reports = append(reports, newReport(name, use.CountedBy(spec.CountBy).Report(*spec.Server, holdersOf(s, name), observed)))
		}
	}
	if len(reports) == 0 && unknown == nil {
		unknown = errors.New("no pool's spec.server names a feature and a server of this report; --dry-run lists them, and --address is for a server under another name")
	}
	return reports, unknown
}

// holdersOf returns a pool's holders, each with the hosts that it may check out from.
func holdersOf(s *snapshot, pool string) (holders []license.Holder) {
	for _, h := range s.Holders(pool) {
		holder := license.Holder{RequestRef: h.RequestRef, Seats: h.Seats}
		for _, member := range h.Members {
			holder.Hosts = append(holder.Hosts, s.hosts[member.RequestRef])
		}
		holders = append(holders, holder)
	}
	return holders
}

func newReport(pool string, spec v1.SeatReportSpec) v1.SeatReport {
	return v1.SeatReport{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1.GroupVersion.String(), Kind: "SeatReport"},
		ObjectMeta: metav1.ObjectMeta{Name: pool},
		Spec:       spec,
	}
}

// storeReports goes on past a failure, so that one pool does not make the others stale.
func (p *plugin) storeReports(ctx context.Context, c client.Client, reports []v1.SeatReport, format outputFormat) (failed error) {
	stored := v1.SeatReportList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "List"}}
	for _, report := range reports {
		if spec, err := p.storeReport(ctx, c, report); err != nil {
			failed = errors.Join(failed, fmt.Errorf("writing the report of pool %s: %w", report.Name, err))
		} else {
			stored.Items = append(stored.Items, newReport(report.Name, spec))
		}
	}
	if len(stored.Items) == 0 {
		return failed
	}
	return errors.Join(failed, printAs(p.Out, format, stored, printReports))
}

// storeReport returns what is stored afterwards. It does not overwrite a newer report, unless that
// is dated in the future, which means that its writer's clock was wrong.
func (p *plugin) storeReport(ctx context.Context, c client.Client, report v1.SeatReport) (v1.SeatReportSpec, error) {
	var stored *v1.SeatReport
	ours, _ := report.Spec.ObservedAt.Time()
	lostRace := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	err := retry.OnError(retry.DefaultBackoff, lostRace, func() error {
		stored = &v1.SeatReport{ObjectMeta: report.ObjectMeta}
		_, err := controllerutil.CreateOrUpdate(ctx, c, stored, func() error {
			if theirs, _ := stored.Spec.ObservedAt.Time(); !theirs.After(ours) || theirs.After(p.clock.Now()) {
				stored.Spec = report.Spec
			}
			return nil
		})
		return err
	})
	return stored.Spec, err
}

func printReports(w io.Writer, reports v1.SeatReportList) error {
	t := newTable(w)
	t.row("POOL", "ISSUED", "OUTSIDE", "DRIFTING HOLDERS")
	for _, report := range reports.Items {
		t.row(report.Name, number(report.Spec.Issued), number(report.Spec.Outside), number(len(report.Spec.Drift)))
	}
	return t.Flush()
}

// featureView is what was understood of one feature on one server. Unknown counts are absent.
type featureView struct {
	Feature   string `json:"feature"`
	Vendor    string `json:"vendor,omitempty"`
	Server    string `json:"server,omitempty"`
	Issued    *int64 `json:"issued,omitempty"`
	InUse     *int64 `json:"inUse,omitempty"`
	Checkouts int    `json:"checkouts"`
	Note      string `json:"note,omitempty"`
}

func featureViews(status *license.Status) (views []featureView) {
	for _, f := range status.Features {
		view := featureView{Feature: f.Name, Vendor: f.Vendor, Server: f.Server, Checkouts: len(f.Checkouts)}
		switch {
		case f.Unknown != "":
			view.Note = "unknown: " + f.Unknown
		case f.Uncounted:
			view.Note = "uncounted"
		default:
			view.Issued, view.InUse = &f.Issued, &f.InUse
		}
		views = append(views, view)
	}
	return views
}

func printFeatures(w io.Writer, features []featureView) error {
	t := newTable(w)
	t.row("FEATURE", "VENDOR", "SERVER", "ISSUED", "IN USE", "CHECKOUTS", "NOTE")
	for _, f := range features {
		issued, inUse := "-", "-"
		if f.Issued != nil {
			issued, inUse = number(*f.Issued), number(*f.InUse)
		}
		t.row(f.Feature, cmp.Or(f.Vendor, "-"), cmp.Or(f.Server, "-"), issued, inUse, number(f.Checkouts), f.Note)
	}
	return t.Flush()
}

func number[N int | int32 | int64](n N) string { return strconv.FormatInt(int64(n), 10) }
