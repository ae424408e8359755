package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"seatgate.dev/seatgate/test/controlplane"
)

const usage = `Seatgate is running on a local control plane. To use it:

  export KUBECONFIG=%[1]q PATH=%[2]q:"$PATH"
  kubectl apply -k config/samples
  kubectl get seats --all-namespaces
  kubectl seats status

No container really runs. A pod lasts until it is deleted, or for the duration in its annotation
%[3]s. Logs are in .dev/logs. "make dev-down" stops it all.
`

func (e environment) up(ctx context.Context) error {
	running, err := e.running()
	if err != nil {
		return err
	}
	if !running {
		fmt.Println("Starting the control plane and the operator.")
		if err := e.launch(ctx); err != nil {
			return err
		}
	}
	fmt.Printf(usage, e.path(kubeconfigFile), e.path(binDir), controlplane.RunTimeAnnotation)
	return nil
}

// launch starts a server that outlives this process and its terminal, and waits until it is ready.
func (e environment) launch(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := e.newLog()
	if err != nil {
		return err
	}
	defer log.Close()
	server := exec.Command(self, "serve")
	server.Stdout, server.Stderr = log, log
	server.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := server.Start(); err != nil {
		return err
	}
	return e.awaitReady(ctx, server, log.Name())
}

// newLog clears away what an earlier server left, and creates the log of the next.
func (e environment) newLog() (*os.File, error) {
	if err := errors.Join(e.withdraw(), os.RemoveAll(e.path(logDir)), os.MkdirAll(e.path(logDir), 0o700)); err != nil {
		return nil, err
	}
	return os.Create(e.path(logDir, "dev.log"))
}

// awaitReady shows the server's output while it starts. An interruption takes the server down.
func (e environment) awaitReady(ctx context.Context, server *exec.Cmd, logPath string) error {
	ended := make(chan error, 1)
	go func() { ended <- server.Wait() }()
	output, err := os.Open(logPath)
	if err != nil {
		return err
	}
	defer output.Close()
	for {
		select {
		case <-ctx.Done():
			_ = server.Process.Signal(syscall.SIGTERM)
			return errors.Join(context.Cause(ctx), <-ended)
		case err := <-ended:
			_, _ = io.Copy(os.Stderr, output)
			return errors.Join(errors.New("the control plane did not start"), err)
		case <-time.After(100 * time.Millisecond):
			_, _ = io.Copy(os.Stderr, output)
			if info, err := os.Stat(e.path(kubeconfigFile)); err == nil && info.Size() > 0 {
				return nil
			}
		}
	}
}

func (e environment) down(ctx context.Context) error {
	running, err := e.running()
	if err != nil {
		return err
	}
	if !running {
		fmt.Println("No control plane is running.")
		return os.RemoveAll(e.dir)
	}
	if err := e.stopServer(ctx); err != nil {
		return err
	}
	fmt.Println("The control plane has stopped.")
	return os.RemoveAll(e.dir)
}

func (e environment) stopServer(ctx context.Context) error {
	text, err := os.ReadFile(e.path(pidFile))
	if err != nil {
		return err
	}
	pid, err := strconv.Atoi(string(text))
	if err != nil || pid <= 1 {
		return fmt.Errorf("%s does not hold a process id", e.path(pidFile))
	}
	if err := syscall.Kill(pid, syscall.SIGTERM); err != nil {
		return err
	}
	return controlplane.WaitFor(ctx, func(context.Context) error {
		if running, err := e.running(); !running {
			return err
		}
		return fmt.Errorf("process %d is still running", pid)
	})
}

// running reports whether a server holds the lock.
func (e environment) running() (bool, error) {
	lock := flock.New(e.path(lockFile))
	defer lock.Close()
	free, err := lock.TryLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return !free && err == nil, err
}
