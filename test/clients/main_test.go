// Package clients tests the SDK, the HTTP API and the verbs run and key, against two managers on a
// real control plane.
package clients

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"seatgate.dev/seatgate/test/controlplane"
)

// Writes to pools whose names start like this are forced to conflict.
const (
	halfConflicting   = "half-"
	alwaysConflicting = "always-"
)

// cluster is shared by the tests. Each has a namespace and a pool of its own.
var cluster struct {
	*controlplane.Plane
	plugin   string
	managers []*controlplane.Manager
	// replicas are the URLs of the HTTP API: the first plain, the second with TLS.
	replicas []string
	// halfWrites counts the writes that were sent to half-conflicting pools. Every other one conflicts.
	halfWrites atomic.Int32
}

func TestMain(m *testing.M) {
	// Most of these tests wait for a lease, not for a processor. The command line still overrides this.
	_ = flag.Set("test.parallel", "8")
	log.SetLogger(logr.Discard())
	os.Exit(run(m))
}

func run(m *testing.M) int {
	ctx := context.Background()
	plane, err := controlplane.Start(ctx, controlplane.Options{})
	if err == nil {
		defer plane.Stop()
		cluster.Plane = plane
		err = startOperator(ctx)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return m.Run()
}

func startOperator(ctx context.Context) (err error) {
	if cluster.plugin, err = cluster.Build(ctx, "kubectl-seats"); err != nil {
		return err
	}
	if err := cluster.Install(ctx); err != nil {
		return err
	}
	server := cluster.NewProxy(conflictsByPoolName)
	if err := startReplica(ctx, server, "http://", ""); err != nil {
		return err
	}
	return startReplica(ctx, server, "https://", cluster.CertDir)
}

func startReplica(ctx context.Context, server, scheme, certPath string) error {
	address, err := cluster.FreeAddress()
	if err != nil {
		return err
	}
	manager, err := cluster.StartManager(ctx, controlplane.ManagerOptions{Server: server, Args: []string{
		"--leader-elect=true", "-v=1", "--http-bind-address=" + address, "--http-cert-path=" + certPath,
	}})
	cluster.managers = append(cluster.managers, manager)
	cluster.replicas = append(cluster.replicas, scheme+address)
	return err
}

func conflictsByPoolName(next http.Handler) http.Handler {
	conflict := controlplane.ConflictingPoolWrites(1)(next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		writes := func(prefix string) bool {
			return controlplane.IsPoolStatusWrite(r) && strings.Contains(r.URL.Path, "/"+prefix)
		}
		if writes(alwaysConflicting) || writes(halfConflicting) && cluster.halfWrites.Add(1)%2 == 1 {
			conflict.ServeHTTP(w, r)
			return
		}
		next.ServeHTTP(w, r)
	})
}
