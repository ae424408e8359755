package manager

import (
	"cmp"
	"flag"
	"os"
	"strings"

	"seatgate.dev/seatgate/internal/httpapi"
	"seatgate.dev/seatgate/internal/scheduler"
)

// Options are the manager's settings. By default everything listens on loopback.
type Options struct {
	Namespace       string
	LeaderElect     bool
	MetricsAddress  string
	MetricsSecure   bool
	ProbeAddress    string
	PprofAddress    string
	WebhookAddress  string
	WebhookCertPath string
	PrecedeGates    []string
	HTTP            httpapi.Options
}

// BindFlags declares a flag for each setting.
func (o *Options) BindFlags(flags *flag.FlagSet) {
	flags.StringVar(&o.Namespace, "namespace", cmp.Or(os.Getenv("POD_NAMESPACE"), "seatgate-system"), "The namespace of the manager's own Lease and Secrets.")
	flags.BoolVar(&o.LeaderElect, "leader-elect", false, "Grant on one replica at a time. This saves work; the counts are right without it.")
	flags.StringVar(&o.MetricsAddress, "metrics-bind-address", "127.0.0.1:8443", "The host:port of the metrics, or 0 for none.")
	flags.BoolVar(&o.MetricsSecure, "metrics-secure", true, "Serve the metrics over TLS, and only to those whom the API server authorizes.")
	flags.StringVar(&o.ProbeAddress, "health-probe-bind-address", "127.0.0.1:8081", "The host:port of /healthz and /readyz, or 0 for none.")
	flags.StringVar(&o.PprofAddress, "pprof-bind-address", "0", "The host:port of Go's profiles, which ask for no credentials, or 0 for none.")
	flags.StringVar(&o.WebhookAddress, "webhook-bind-address", "127.0.0.1:9443", "The host:port of the admission webhook.")
	flags.StringVar(&o.WebhookCertPath, "webhook-cert-path", "", "A folder with the webhook's tls.crt and tls.key. Without it the manager issues and rotates its own.")
	o.PrecedeGates = scheduler.DefaultPrecedeGates()
	flags.Func("precede-gates", "The scheduling gates, with commas, that Seatgate does not wait for. (default "+strings.Join(o.PrecedeGates, ",")+")", func(names string) error {
		o.PrecedeGates = strings.Fields(strings.ReplaceAll(names, ",", " "))
		return nil
	})
	o.HTTP.BindFlags(flags)
}
