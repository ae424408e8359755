package controlplane

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// An Insertion adds code to a build, so that a test can plant a bug that the product has no switch for.
type Insertion struct {
	// File is a path within the checkout.
	File string
	// Code goes on a line of its own after the text After, which File must have exactly once.
	After, Code string
}

// BuildManagerWith returns the path of a manager with an insertion, for ManagerOptions.Binary. The
// checkout stays as it is, and the program lasts as long as the plane.
func (p *Plane) BuildManagerWith(ctx context.Context, insertion Insertion) (string, error) {
	p.building.Lock()
	defer p.building.Unlock()
	binary := p.path(fmt.Sprintf("manager-%.4x", sha256.Sum256(fmt.Append(nil, insertion))))
	if exists(binary) {
		return binary, nil
	}
	overlay, err := insertion.writeOverlay(binary)
	if err != nil {
		return "", err
	}
	return binary, p.toolchain.run(ctx, "Building a manager with an insertion", "go", "build", "-C", Root(), "-buildvcs=false",
		fmt.Sprintf("-race=%t", raceDetector), "-overlay", overlay, "-o", binary, "./cmd/manager")
}

// writeOverlay writes the changed file, and the overlay that puts it in the original's place.
func (i Insertion) writeOverlay(prefix string) (string, error) {
	original := filepath.Join(Root(), i.File)
	source, err := os.ReadFile(original)
	if err != nil {
		return "", err
	}
	if count := strings.Count(string(source), i.After); count != 1 {
		return "", fmt.Errorf("%s has %q %d times, not once: bring the insertion up to date", i.File, i.After, count)
	}
	changed, overlay := prefix+".go", prefix+".json"
	mapping, err := json.Marshal(map[string]map[string]string{"Replace": {original: changed}})
	return overlay, errors.Join(err,
		os.WriteFile(changed, []byte(strings.Replace(string(source), i.After, i.After+"\n"+i.Code+"\n", 1)), 0o600),
		os.WriteFile(overlay, mapping, 0o600))
}
