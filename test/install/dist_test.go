//go:build install

package install

import (
	"debug/elf"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	oci "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"seatgate.dev/seatgate/internal/version"
)

// TestRelease builds a release and then uses only its files, from outside the checkout. It runs the
// image's binary, so it needs Linux.
func TestRelease(t *testing.T) {
	c := newCluster(t)
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	dist, img := t.TempDir(), server.Listener.Addr().String()+"/seatgate:test"
	build := c.command("make", "-C", inCheckout("."), "dist", "push", "DIST="+dist, "IMG="+img, "PLATFORMS=linux/"+runtime.GOARCH)
	build.Env = append(build.Env, "DOCKER_CONFIG="+emptyDockerConfig(t))
	run(t, build)

	check := c.command("sha256sum", "--check", "--strict", "checksums.txt")
	check.Dir = dist
	if checked := strings.Count(run(t, check), ": OK"); checked != 5 {
		t.Errorf("%d files have a checksum, want 5", checked)
	}
	c.expectInstallsEqual(dist, img)

	manager := unpackManager(t, pushedImage(t, img, filepath.Join(dist, "seatgate-image_linux_"+runtime.GOARCH+".tar")))
	run(t, c.command("tar", "-xzf", filepath.Join(dist, "kubectl-seats_linux_"+runtime.GOARCH+".tar.gz")))
	plugin := filepath.Join(c.Dir, "kubectl-seats")
	for _, binary := range []string{manager, plugin} {
		must(t, contains(run(t, c.command(binary, "--version")), version.Release))
	}

	c.install("-f", filepath.Join(dist, "install.yaml"))
	operator := c.startOperator(manager)
	c.create(pool("solver", 25))
	c.ask("default", "solver", 200)
	c.awaitCounts("solver", 25, 175)
	c.awaitPods("default", 25, 175)
	must(t, contains(run(t, c.command(plugin, "status", "solver")), "175"))
	c.kubectl("delete", "pod", strings.Fields(c.kubectl("get", "pods", "--field-selector=status.phase=Running", "--no-headers"))[0])
	c.awaitPods("default", 25, 174)
	c.awaitLogLines(operator, "Granted", 26)
	c.awaitLogLines(operator, "Released", 1)

	c.kubectl("delete", "-f", filepath.Join(dist, "uninstall.yaml"))
	must(t, c.refresh(pool("solver", 0)))
}

func (c *cluster) awaitLogLines(r *replica, message string, want int) {
	c.eventually(func() error {
		lines, err := os.ReadFile(r.LogPath)
		if got := strings.Count(string(lines), `"msg":"`+message+`"`); got != want {
			return fmt.Errorf("the log has %d %s lines, want %d", got, message, want)
		}
		return err
	})
}

func emptyDockerConfig(t *testing.T) string {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "config.json"), []byte("{}"), 0o600))
	return dir
}

func (c *cluster) expectInstallsEqual(dist, img string) {
	t := c.t
	source := c.kubectl("kustomize", inCheckout("config/default"))
	expectSameObjects(t, "charts/seatgate", source, template(t, inCheckout("charts/seatgate")))

	source = strings.Replace(source, "image: seatgate:"+version.Release, "image: "+img, 1)
	install, err := os.ReadFile(filepath.Join(dist, "install.yaml"))
	must(t, err)
	expectSameObjects(t, "install.yaml", source, string(install))
	expectSameObjects(t, "the packed chart", source, template(t, filepath.Join(dist, "seatgate-"+version.Release[1:]+".tgz")))
}

// pushedImage checks that the registry has an image for this platform, with the archive's settings,
// and returns the archive's.
func pushedImage(t *testing.T, img, archive string) oci.Image {
	tag, err := name.NewTag(img)
	must(t, err)
	pushed, err := remote.Image(tag, remote.WithPlatform(oci.Platform{OS: "linux", Architecture: runtime.GOARCH}))
	must(t, err)
	saved, err := tarball.ImageFromPath(archive, &tag)
	must(t, err)
	for _, image := range []oci.Image{pushed, saved} {
		must(t, validate.Image(image))
		config, err := image.ConfigFile()
		must(t, err)
		if got := config.Config.User + " " + strings.Join(config.Config.Entrypoint, " "); got != "65532:65532 /manager" {
			t.Errorf("the image's user and entrypoint are %q", got)
		}
	}
	return saved
}

func unpackManager(t *testing.T, image oci.Image) string {
	dir, files := t.TempDir(), mutate.Extract(image)
	defer files.Close()
	unpack := exec.CommandContext(t.Context(), "tar", "-x", "-C", dir)
	unpack.Stdin = files
	run(t, unpack)

	path := filepath.Join(dir, "manager")
	binary, err := elf.Open(path)
	must(t, err)
	defer binary.Close()
	if binary.Section(".interp") != nil {
		t.Error("the manager is linked dynamically, and the image has no libraries")
	}
	return path
}

// TestCloneRunsTheDemo covers what is committed, since that is all a clone has. It runs alone:
// beside other control planes, the first Jobs can end before the last seat's pod has started.
func TestCloneRunsTheDemo(t *testing.T) {
	clone := t.TempDir()
	run(t, exec.CommandContext(t.Context(), "git", "clone", "--quiet", "file://"+inCheckout("."), clone))
	readme, err := os.ReadFile(filepath.Join(clone, "README.md"))
	must(t, err)
	must(t, contains(string(readme), "make demo"))
	must(t, contains(run(t, exec.CommandContext(t.Context(), "make", "-C", clone, "demo")), "exactly 25 pods"))
}
