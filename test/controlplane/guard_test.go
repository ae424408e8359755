package controlplane

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const parentVariable = "SEATGATE_TEST_IS_PARENT"

// The test runs itself as a parent with a child, a grandchild and a directory, and kills it. They
// all share one pipe, which reaches its end only when none of them is left.
func TestNothingOutlivesAKilledParent(t *testing.T) {
	if os.Getenv(parentVariable) != "" {
		actAsParent(t)
	}
	parent := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), parentVariable+"=1")
	pipe, err := parent.StdoutPipe()
	must(t, err)
	must(t, parent.Start())
	output := bufio.NewReader(pipe)
	dir, err := output.ReadString('\n')
	must(t, err)
	if dir = strings.TrimSpace(dir); !exists(dir) {
		t.Fatalf("the parent printed %q, want its directory", dir)
	}

	must(t, parent.Process.Kill())
	if rest, err := io.ReadAll(output); err != nil || len(rest) > 0 {
		t.Errorf("after the parent was killed: output %q, error %v", rest, err)
	}
	_ = parent.Wait()
	Eventually(t, func() error {
		if exists(dir) {
			return fmt.Errorf("%s is still there", dir)
		}
		return nil
	})
}

func actAsParent(t *testing.T) {
	dir, remove, err := scratchDir()
	must(t, err)
	defer remove()
	child := exec.Command("/bin/sh", "-c", `(sleep 120; echo survived) & echo "$0"; wait`, dir)
	child.Stdout = os.Stdout
	g, err := startGuarded(child)
	must(t, err)
	defer g.release()
	t.Fatal("the child ended by itself: ", child.Wait())
}

func TestPlanesNeverShareAPort(t *testing.T) {
	tools, err := newToolchain(io.Discard)
	must(t, err)
	seen := map[string]bool{}
	for range 2 {
		plane := &Plane{toolchain: tools}
		t.Cleanup(plane.Stop)
		for range 100 { // Enough that chance alone would repeat one.
			address, err := plane.FreeAddress()
			must(t, err)
			if seen[address] {
				t.Fatalf("%s was handed out twice", address)
			}
			seen[address] = true
		}
	}
}
