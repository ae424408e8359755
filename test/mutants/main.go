// Mutants shows that the simulation can fail. It takes each safeguard or rule out of the product in turn,
// with a build overlay that leaves the checkout as it is, and fails unless the simulation sees harm.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"seatgate.dev/seatgate/test/controlplane"
)

// patience is about ten times the seeds that the rarest harm takes, since every change to the product draws them afresh.
const patience = 50_000

func main() {
	runs := flag.Int("runs", patience, "how many seeds a mutant must survive")
	flag.Parse()
	if err := huntAll(chosen(flag.Args()), *runs); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// chosen is the mutants with these names, or all of them if there are no names.
func chosen(names []string) []mutant {
	return slices.DeleteFunc(mutants(), func(m mutant) bool { return len(names) > 0 && !slices.Contains(names, m.name) })
}

func huntAll(all []mutant, runs int) error {
	if len(all) == 0 {
		return errors.New("no mutant has that name")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	var failures []error
	for _, m := range all {
		harm, err := hunt(ctx, m, runs)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", m.name, err))
			continue
		}
		fmt.Printf("%-20s seed %d: %s\n", m.name, harm.seed, harm.what)
	}
	fmt.Printf("%d of %d mutants caught\n", len(all)-len(failures), len(all))
	return errors.Join(failures...)
}

// harm is the first violation that the simulation found.
type harm struct {
	seed int
	what string
}

// hunt finds the first seed on which a mutant does harm, and checks that the real code does none on it.
func hunt(ctx context.Context, m mutant, runs int) (harm, error) {
	dir, err := os.MkdirTemp("", "seatgate-mutant-")
	if err != nil {
		return harm{}, err
	}
	defer os.RemoveAll(dir)
	overlay, err := m.writeOverlay(dir)
	if err != nil {
		return harm{}, err
	}
	output, err := simulate(ctx, overlay, "-only="+string(m.harm), "-runs", strconv.Itoa(runs))
	if err == nil {
		return harm{}, fmt.Errorf("survived %d seeds", runs)
	}
	found := regexp.MustCompile(`(?m)^seed (\d+): (.*)`).FindStringSubmatch(output)
	if found == nil {
		return harm{}, fmt.Errorf("%w\n%s", err, output)
	}
	if output, err := simulate(ctx, "", "-seed", found[1], "-runs", "1"); err != nil {
		return harm{}, fmt.Errorf("seed %s fails without the mutation too: %w\n%s", found[1], err, output)
	}
	seed, err := strconv.Atoi(found[1])
	return harm{seed, found[2]}, err
}

func simulate(ctx context.Context, overlay string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", append([]string{"run", "-overlay=" + overlay, "./test/sim"}, args...)...)
	cmd.Dir = controlplane.Root()
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// writeOverlay writes the mutated file, and the overlay that puts it in the original's place.
func (m mutant) writeOverlay(dir string) (string, error) {
	original := filepath.Join(controlplane.Root(), m.file)
	source, err := os.ReadFile(original)
	if err != nil {
		return "", err
	}
	if count := strings.Count(string(source), m.original); count != 1 {
		return "", fmt.Errorf("%s has %q %d times, not once: bring the mutant up to date", m.file, m.original, count)
	}
	mutated, overlay := filepath.Join(dir, "mutated.go"), filepath.Join(dir, "overlay.json")
	mapping, err := json.Marshal(map[string]map[string]string{"Replace": {original: mutated}})
	return overlay, errors.Join(err,
		os.WriteFile(mutated, []byte(strings.Replace(string(source), m.original, m.with, 1)), 0o600),
		os.WriteFile(overlay, mapping, 0o600))
}
