package controlplane

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/mod/modfile"
)

const (
	// assetsVariable names a directory of ready programs, as it does for envtest.
	assetsVariable = "KUBEBUILDER_ASSETS"
	// sourceVariable, when "source", builds Kubernetes even where micromamba could install it.
	sourceVariable = "SEATGATE_KUBERNETES"

	condaVersion     = "1.34.3"
	progressInterval = 15 * time.Second
)

// Root returns the directory of the checkout that this package was compiled from.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// A toolchain finds, installs or builds the plane's programs, and keeps them in the user's cache.
type toolchain struct {
	cache    string
	progress io.Writer
}

func newToolchain(progress io.Writer) (toolchain, error) {
	base, err := os.UserCacheDir()
	if err != nil {
		return toolchain{}, err
	}
	t := toolchain{cache: filepath.Join(base, "seatgate"), progress: progress}
	return t, os.MkdirAll(t.cache, 0o750)
}

// Prefetch puts the plane's programs in the cache, so that a later Start is quick.
func Prefetch(ctx context.Context, progress io.Writer) error {
	t, err := newToolchain(progress)
	if err != nil {
		return err
	}
	for _, name := range []string{"kubectl", "kube-apiserver", "kube-controller-manager", "kube-scheduler"} {
		if _, err := t.kubernetes(ctx, name); err != nil {
			return err
		}
	}
	_, err = t.etcd(ctx)
	return err
}

// kubernetes returns the path of kubectl or of one of the Kubernetes servers.
func (t toolchain) kubernetes(ctx context.Context, name string) (string, error) {
	if path, ok := asset(name); ok {
		return path, nil
	}
	if _, err := exec.LookPath("micromamba"); err == nil && os.Getenv(sourceVariable) != "source" {
		dir, err := t.installKubernetes(ctx)
		if err != nil {
			return "", fmt.Errorf("%w\nset %s=source to build Kubernetes instead", err, sourceVariable)
		}
		return filepath.Join(dir, "bin", name), nil
	}
	dir, err := t.buildKubernetes(ctx)
	return filepath.Join(dir, name), err
}

// etcd returns the path of etcd. The packaged one is too old for streaming lists, so it is built.
func (t toolchain) etcd(ctx context.Context) (string, error) {
	if path, ok := asset("etcd"); ok {
		return path, nil
	}
	const module = "go.etcd.io/etcd/server/v3"
	version, err := pinnedVersion("etcd", module)
	if err != nil {
		return "", err
	}
	dir, err := t.once(ctx, "etcd-"+version, func(dir string) error {
		return t.run(ctx, "Building etcd "+version+" (once, about a minute)",
			"go", "build", "-C", filepath.Join(Root(), "hack", "etcd"), "-o", filepath.Join(dir, "etcd"), module)
	})
	return filepath.Join(dir, "etcd"), err
}

func asset(name string) (string, bool) {
	dir := os.Getenv(assetsVariable)
	path, err := filepath.Abs(filepath.Join(dir, name))
	return path, dir != "" && err == nil && exists(path)
}

func (t toolchain) installKubernetes(ctx context.Context) (string, error) {
	return t.once(ctx, "kubernetes-conda-v"+condaVersion, func(dir string) error {
		return t.run(ctx, "Installing Kubernetes v"+condaVersion+" from conda-forge (once)",
			"micromamba", "create", "--yes", "--prefix", dir, "--override-channels", "--channel", "conda-forge",
			"kubernetes-server="+condaVersion, "kubernetes-client="+condaVersion)
	})
}

func (t toolchain) buildKubernetes(ctx context.Context) (string, error) {
	version, err := pinnedVersion("kubernetes", "k8s.io/kubernetes")
	if err != nil {
		return "", err
	}
	return t.once(ctx, "kubernetes-"+version, func(dir string) error {
		return t.run(ctx, "Building Kubernetes "+version+" (once, about 8 minutes on 2 cores)",
			"go", "build", "-C", filepath.Join(Root(), "hack", "kubernetes"), "-o", dir+string(filepath.Separator),
			"-ldflags", "-s -w -X k8s.io/component-base/version.gitVersion="+version, "tool")
	})
}

// pinnedVersion reads the version of module that hack/<dir>/go.mod requires.
func pinnedVersion(dir, module string) (string, error) {
	path := filepath.Join(Root(), "hack", dir, "go.mod")
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	file, err := modfile.ParseLax(path, content, nil)
	if err != nil {
		return "", err
	}
	for _, required := range file.Require {
		if required.Mod.Path == module {
			return required.Mod.Version, nil
		}
	}
	return "", fmt.Errorf("%s does not require %s", path, module)
}

// buildCommand builds cmd/<name> of the checkout and leaves it in dir. The copy in the cache is
// what lets go skip the link when nothing has changed.
func (t toolchain) buildCommand(ctx context.Context, name, dir string) (string, error) {
	checkout := sha256.Sum256([]byte(Root()))
	cached := filepath.Join(t.cache, fmt.Sprintf("%s-%x-race-%t", name, checkout[:4], raceDetector))
	path := filepath.Join(dir, name)
	return path, t.locked(ctx, cached, func() error {
		err := t.run(ctx, "Building "+name, "go", "build", "-C", Root(), "-buildvcs=false",
			fmt.Sprintf("-race=%t", raceDetector), "-o", cached, "./cmd/"+name)
		if err != nil {
			return err
		}
		// A child copies it: a file that this program had open for writing while it forked could
		// not be executed.
		return t.run(ctx, "Copying "+name, "cp", "-f", cached, path)
	})
}

// once fills a directory of the cache, unless an earlier call, by any program, finished doing so.
func (t toolchain) once(ctx context.Context, name string, fill func(dir string) error) (string, error) {
	dir := filepath.Join(t.cache, name)
	complete := filepath.Join(dir, ".complete")
	return dir, t.locked(ctx, dir, func() error {
		if exists(complete) {
			return nil
		}
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		if err := fill(dir); err != nil {
			return err
		}
		return os.WriteFile(complete, nil, 0o600)
	})
}

func (t toolchain) locked(ctx context.Context, path string, work func() error) error {
	lock := flock.New(path + ".lock")
	stop := t.report("Waiting for another program to prepare " + filepath.Base(path))
	_, err := lock.TryLockContext(ctx, pollInterval)
	stop()
	if err != nil {
		return err
	}
	defer lock.Close()
	return work()
}

// run runs a command to its end, and shows its output only if it fails.
func (t toolchain) run(ctx context.Context, activity, name string, args ...string) error {
	defer t.report(activity)()
	var output bytes.Buffer
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &output, &output, time.Second
	g, err := startGuarded(cmd)
	if err == nil {
		defer g.release()
		err = cmd.Wait()
	}
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", strings.Join(cmd.Args, " "), err, &output)
	}
	return nil
}

// report prints activity from time to time until stop is called. What is quick prints nothing.
func (t toolchain) report(activity string) (stop func()) {
	done, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		started := time.Now()
		for pause := 3 * time.Second; ; pause = progressInterval {
			select {
			case <-done:
				return
			case <-time.After(pause):
				fmt.Fprintf(t.progress, "%s: %s\n", activity, time.Since(started).Round(time.Second))
			}
		}
	}()
	return func() { close(done); <-stopped }
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
