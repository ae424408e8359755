package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/httpapi/licensekey"
)

// keyView is a SeatKey as the verb shows it. Only a key that was just created has its text.
type keyView struct {
	Namespace  string     `json:"namespace"`
	Name       string     `json:"name"`
	Subject    string     `json:"subject,omitempty"`
	Pools      []string   `json:"pools,omitempty"`
	Expires    v1.Instant `json:"expires,omitempty"`
	Expired    bool       `json:"expired"`
	LicenseKey string     `json:"licenseKey,omitempty"`
}

func (p *plugin) keyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "key",
		Short: "Create, list and revoke licence keys for the HTTP API",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(p.keyCreateCommand(), p.keyListCommand(), p.keyRevokeCommand())
	return cmd
}

func (p *plugin) keyCreateCommand() *cobra.Command {
	var spec v1.SeatKeySpec
	var output outputFormat
	cmd := &cobra.Command{
		Use:               "create NAME",
		Short:             "Make a licence key and print it, this once",
		Example:           "  kubectl seats key create studio -n design --pool acme-studio --expires 2028-01-01 > studio.key",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			view, err := p.createKey(cmd.Context(), args[0], spec)
			if err != nil {
				return err
			}
			fmt.Fprintf(p.ErrOut, "Created the SeatKey %s/%s. Keep the key: it cannot be shown again.\n", view.Namespace, view.Name)
			return printAs(p.Out, output, view, func(w io.Writer, view keyView) error {
				_, err := fmt.Fprintln(w, view.LicenseKey)
				return err
			})
		},
	}
	cmd.Flags().StringVar(&spec.Subject, "subject", "", "The subject of every claim that the key makes")
	cmd.Flags().StringSliceVar(&spec.Pools, "pool", nil, "A pool that the key may ask; repeat it for more (default any)")
	cmd.Flags().StringVar((*string)(&spec.Expires), "expires", "", "When the key stops working: a date, at 00:00 UTC, or an RFC 3339 time (default never)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("pool", p.completePools))
	output.addFlag(cmd)
	return cmd
}

func (p *plugin) createKey(ctx context.Context, name string, spec v1.SeatKeySpec) (keyView, error) {
	cluster, namespace, err := p.clientAndNamespace()
	if err != nil {
		return keyView{}, err
	}
	key := &v1.SeatKey{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Spec: spec}
	text := licensekey.New(client.ObjectKeyFromObject(key))
	key.Spec.Hash = licensekey.Hash(text)
	view := p.viewKey(key)
	if view.Expired {
		return keyView{}, fmt.Errorf("--expires %q is not a date or time in the future, such as 2028-01-01", spec.Expires)
	}
	view.LicenseKey = text
	return view, cluster.Create(ctx, key)
}

func (p *plugin) keyListCommand() *cobra.Command {
	var everywhere bool
	var output outputFormat
	cmd := &cobra.Command{
		Use:               "list",
		Short:             "List licence keys, without their text",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			views, err := p.listKeys(cmd.Context(), everywhere)
			if err != nil {
				return err
			}
			return printAs(p.Out, output, views, printKeys)
		},
	}
	cmd.Flags().BoolVarP(&everywhere, "all-namespaces", "A", false, "List the keys of every namespace")
	output.addFlag(cmd)
	return cmd
}

func (p *plugin) listKeys(ctx context.Context, everywhere bool) ([]keyView, error) {
	cluster, namespace, err := p.clientAndNamespace()
	if err != nil {
		return nil, err
	}
	if everywhere {
		namespace = metav1.NamespaceAll
	}
	var keys v1.SeatKeyList
	err = cluster.List(ctx, &keys, client.InNamespace(namespace))
	views := make([]keyView, len(keys.Items))
	for i := range keys.Items {
		views[i] = p.viewKey(&keys.Items[i])
	}
	return views, err
}

func (p *plugin) viewKey(key *v1.SeatKey) keyView {
	return keyView{
		Namespace: key.Namespace, Name: key.Name, Subject: key.Spec.Subject, Pools: key.Spec.Pools,
		Expires: key.Spec.Expires, Expired: licensekey.Expired(key, p.clock.Now()),
	}
}

func printKeys(w io.Writer, views []keyView) error {
	table := newTable(w)
	table.row("NAMESPACE", "NAME", "SUBJECT", "POOLS", "EXPIRES")
	for _, view := range views {
		expires := cmp.Or(string(view.Expires), "never")
		if view.Expired {
			expires += " (expired)"
		}
		table.row(view.Namespace, view.Name, cmp.Or(view.Subject, "<none>"), cmp.Or(strings.Join(view.Pools, ","), "<any>"), expires)
	}
	return table.Flush()
}

func (p *plugin) keyRevokeCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "revoke NAME...",
		Short:             "Revoke licence keys, and let their leases run out",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: p.completeKeys,
		RunE:              func(cmd *cobra.Command, names []string) error { return p.revokeKeys(cmd.Context(), names) },
	}
}

func (p *plugin) revokeKeys(ctx context.Context, names []string) error {
	cluster, namespace, err := p.clientAndNamespace()
	if err != nil {
		return err
	}
	var failures []error
	for _, name := range names {
		err := cluster.Delete(ctx, &v1.SeatKey{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}})
		if err == nil {
			fmt.Fprintf(p.Out, "Revoked the SeatKey %s/%s. Its leases can no longer be renewed.\n", namespace, name)
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func (p *plugin) completeKeys(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	views, _ := p.listKeys(cmd.Context(), false) // A completion has nowhere to report an error.
	names := make([]string, len(views))
	for i, view := range views {
		names[i] = view.Name
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (p *plugin) clientAndNamespace() (client.Client, string, error) {
	cluster, err := p.client()
	if err != nil {
		return nil, "", err
	}
	namespace, err := p.namespace()
	return cluster, namespace, err
}
