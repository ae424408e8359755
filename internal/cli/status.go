package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/cli-runtime/pkg/printers"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
)

const (
	// --watch pauses for a second, or for pauseFactor times as long as its last refresh took, so
	// that it stays a small load on a large cluster.
	pauseFactor = 4
	// maxRefreshWait bounds the wait for a pool to change, since a holder can become idle without that.
	maxRefreshWait = 15 * time.Second
	clearScreen    = "\x1b[H\x1b[2J"
)

// viewOptions are the flags that status and why share.
type viewOptions struct {
	limit  int
	output outputFormat
}

func (o *viewOptions) addFlags(cmd *cobra.Command, limit int) {
	cmd.Flags().IntVar(&o.limit, "limit", limit, "The most rows of one list, or 0 for all; -o always has all")
	o.output.addFlag(cmd)
}

type statusView struct {
	Pools  []poolView `json:"pools"`
	Unseen []string   `json:"unseen,omitempty"`
}

func (p *plugin) statusCommand() *cobra.Command {
	var options viewOptions
	var watch bool
	cmd := &cobra.Command{
		Use:   "status [POOL]",
		Short: "Show the use of every pool, or one pool's holders and queue",
		Long: `Show the use of every pool, and what needs attention: idle holders, drift and coming expiries.
With a pool's name, also show its holders, its queue in order and its allowances.

In the bar, # is used in this cluster, + is outside use, ~ is headroom and . is available.`,
		Example:           "  kubectl seats status\n  kubectl seats status abaqus --watch",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: p.completeOnePool,
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := p.newSnapshot()
			if err != nil {
				return err
			}
			pool := strings.Join(args, "")
			if watch {
				return p.watchStatus(cmd.Context(), s.client, s.namespace, pool, options)
			}
			view, err := s.status(cmd.Context(), pool)
			if err != nil {
				return err
			}
			return p.printStatus(view, pool, options)
		},
	}
	cmd.Flags().BoolVarP(&watch, "watch", "w", false, "Show it again whenever it changes")
	options.addFlags(cmd, 20)
	return cmd
}

// status returns one pool in detail, or with no name a summary of each.
func (s *snapshot) status(ctx context.Context, pool string) (statusView, error) {
	if err := s.loadAll(ctx); err != nil {
		return statusView{}, err
	}
	v, view := newViewer(s), statusView{Pools: []poolView{}, Unseen: s.unseen}
	switch {
	case pool == "":
		for _, name := range v.poolsToList() {
			view.Pools = append(view.Pools, v.summary(name))
		}
	case s.Pool(pool) == nil && !s.named[pool] && !s.poolsHidden:
		return view, fmt.Errorf("there is no SeatPool %q", pool)
	default:
		view.Pools = append(view.Pools, v.detail(pool))
	}
	return view, nil
}

// poolsToList is the pools that exist, and the missing or hidden ones that are held or waited for.
func (v *viewer) poolsToList() []string {
	names := slices.DeleteFunc(slices.Collect(maps.Keys(v.named)), func(name string) bool {
		return v.Pool(name) != nil || len(v.Holders(name))+len(v.Queue(name)) == 0
	})
	return slices.Sorted(slices.Values(append(names, v.PoolNames()...)))
}

func (p *plugin) printStatus(view statusView, pool string, options viewOptions) error {
	return printAs(p.Out, options.output, view, func(w io.Writer, view statusView) error {
		page := newPage(w, p.clock.Now(), options.limit)
		switch {
		case len(view.Pools) == 0:
			page.row("No pools found.")
		case pool == "":
			page.overview(view.Pools)
		default:
			page.detail(view.Pools[0])
		}
		page.unseen(view.Unseen)
		return page.Flush()
	})
}

// watchStatus ends with ctx. Once it has shown something, errors from the cluster are only warnings.
func (p *plugin) watchStatus(ctx context.Context, c client.WithWatch, namespace, pool string, options viewOptions) error {
	var shown *statusView
	for ctx.Err() == nil {
		began, version := p.clock.Now(), poolsVersion(ctx, c)
		view, err := emptySnapshot(c, namespace, began).status(ctx, pool)
		if err == nil && !reflect.DeepEqual(shown, &view) {
			p.startFrame(options.output, shown == nil)
			shown, err = &view, p.printStatus(view, pool, options)
		}
		if err != nil && shown == nil {
			return err
		} else if err != nil && ctx.Err() == nil {
			fmt.Fprintln(p.ErrOut, "warning:", printable(err.Error()))
		}
		p.awaitPoolChange(ctx, c, version, max(time.Second, pauseFactor*p.clock.Since(began)))
	}
	return nil
}

func (p *plugin) startFrame(format outputFormat, first bool) {
	switch {
	case format == outputYAML:
		fmt.Fprintln(p.Out, "---")
	case format == "" && printers.IsTerminal(p.Out):
		fmt.Fprint(p.Out, clearScreen)
	case format == "" && !first:
		fmt.Fprintln(p.Out)
	}
}

// poolsVersion is the version of the list of pools, or empty if it cannot be had.
func poolsVersion(ctx context.Context, c client.Reader) string {
	var pools v1.SeatPoolList
	if c.List(ctx, &pools, client.Limit(1)) != nil {
		return ""
	}
	return pools.ResourceVersion
}

// awaitPoolChange pauses, and then waits until a pool has changed since version. If the pools cannot
// be watched, it only pauses.
func (p *plugin) awaitPoolChange(ctx context.Context, c client.WithWatch, version string, pause time.Duration) {
	select {
	case <-ctx.Done():
	case <-p.clock.After(pause):
	}
	ctx, cancel := context.WithTimeout(ctx, maxRefreshWait)
	defer cancel()
	if changes, err := c.Watch(ctx, &v1.SeatPoolList{}, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: version}}); err == nil {
		<-changes.ResultChan()
		changes.Stop()
	}
}

func (p *plugin) completeOnePool(cmd *cobra.Command, args []string, prefix string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return p.completePools(cmd, args, prefix)
}

func (p *plugin) completePools(cmd *cobra.Command, _ []string, prefix string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	c, err := p.client()
	if err == nil {
		err = listEach(cmd.Context(), c, &v1.SeatPoolList{}, func(pool *v1.SeatPool) {
			if strings.HasPrefix(pool.Name, prefix) {
				names = append(names, pool.Name)
			}
		})
	}
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
