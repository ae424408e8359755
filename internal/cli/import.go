package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/license/licfile"
)

type importOptions struct {
	server bool
	at     string
	output outputFormat
}

func (p *plugin) importCommand() *cobra.Command {
	var options importOptions
	cmd := &cobra.Command{
		Use:   "import FILE...|-",
		Short: "Turn FlexNet and RLM licence files into SeatPools",
		Long: `Print a SeatPool for each feature that has floating seats. No cluster is needed.

Permanent seats become spec.seats, and dated ones become spec.addOns. What is left out is listed on
standard error, with the reason. No signature or host ID is copied.`,
		Example: `  kubectl seats import acme.lic > pools.yaml
  kubectl seats import --server *.lic | kubectl apply -f -`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, paths []string) error { return p.importPools(paths, options) },
	}
	cmd.Flags().BoolVar(&options.server, "server", false, "Fill in spec.server, so that each pool counts outside use and needs reports")
	cmd.Flags().StringVar(&options.at, "at", "", "The day to check start and expiry dates against, such as 2027-04-01 (default today, in UTC)")
	options.output.addFlag(cmd)
	return cmd
}

func (p *plugin) importPools(paths []string, options importOptions) error {
	day, err := p.importDay(options.at)
	if err != nil {
		return err
	}
	var files licfile.Files
	for _, path := range paths {
		if err := p.readInput(path, files.Read); err != nil {
			return err
		}
	}
	pools, notes, err := files.Pools(day)
	if err != nil {
		return err
	}
	for _, note := range notes {
		fmt.Fprintln(p.ErrOut, printable(note.String()))
	}
	if len(pools) == 0 {
		return errors.New("no feature has floating seats on " + day.Format(time.DateOnly) + " or later")
	}
	for i := range pools {
		if !options.server {
			pools[i].Spec.Server = nil
		}
	}
	return printPools(p.Out, options.output, pools)
}

func (p *plugin) importDay(at string) (time.Time, error) {
	if at == "" {
		return p.clock.Now().UTC(), nil
	}
	day, err := time.Parse(time.DateOnly, at)
	if err != nil {
		return day, fmt.Errorf("--at %q is not a date such as 2027-04-01", at)
	}
	return day, nil
}

// readInput gives read the file at path, or standard input for "-".
func (p *plugin) readInput(path string, read func(name string, r io.Reader) error) error {
	if path == "-" {
		return read("stdin", p.In)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(read(path, file), file.Close())
}

// printPools writes YAML documents, or for JSON a List, both of which kubectl applies.
func printPools(w io.Writer, format outputFormat, pools []v1.SeatPool) error {
	if format == outputJSON {
		list := v1.SeatPoolList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "List"}, Items: pools}
		return printAs(w, format, list, nil)
	}
	for _, pool := range pools {
		fmt.Fprintln(w, "---")
		if err := printYAML(w, pool); err != nil {
			return err
		}
	}
	return nil
}
