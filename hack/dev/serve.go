package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/gofrs/flock"

	"seatgate.dev/seatgate/test/controlplane"
)

// The files of an environment. The server holds the lock for as long as it lives, so a pid that was
// left by a crash or a reboot is never signalled. It writes the kubeconfig last, once all is ready.
const (
	lockFile       = "lock"
	pidFile        = "pid"
	kubeconfigFile = "kubeconfig"
	logDir         = "logs"
	binDir         = "bin"
)

func (e environment) serve(ctx context.Context) error {
	release, err := e.claim()
	if err != nil {
		return err
	}
	defer release()
	plane, manager, err := controlplane.StartWithOperator(ctx,
		controlplane.Options{Node: true, LogDir: e.path(logDir)}, controlplane.ManagerOptions{})
	if err != nil {
		return err
	}
	defer plane.Stop()
	if err := e.publish(ctx, plane); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return nil
	case <-manager.Done():
		return fmt.Errorf("the manager ended:\n%s", manager.LogTail())
	}
}

// claim makes this process the environment's one server.
func (e environment) claim() (release func(), err error) {
	if err := os.MkdirAll(e.dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(e.path(lockFile))
	if locked, err := lock.TryLock(); !locked {
		return nil, errors.Join(errors.New("a control plane is already running"), err)
	}
	release = func() { _ = e.withdraw(); _ = lock.Close() }
	if err := errors.Join(e.withdraw(), os.WriteFile(e.path(pidFile), []byte(strconv.Itoa(os.Getpid())), 0o600)); err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// publish leaves kubectl, the plugin and the kubeconfig where the user can reach them.
func (e environment) publish(ctx context.Context, plane *controlplane.Plane) error {
	plugin, err := plane.Build(ctx, "kubectl-seats")
	if err != nil {
		return err
	}
	if err := errors.Join(
		os.Mkdir(e.path(binDir), 0o700),
		os.Symlink(plane.Kubectl, e.path(binDir, "kubectl")),
		os.Symlink(plugin, e.path(binDir, "kubectl-seats")),
	); err != nil {
		return err
	}
	return controlplane.WriteKubeconfig(e.path(kubeconfigFile), plane.Config)
}

func (e environment) withdraw() error {
	return errors.Join(os.RemoveAll(e.path(kubeconfigFile)), os.RemoveAll(e.path(binDir)), os.RemoveAll(e.path(pidFile)))
}
