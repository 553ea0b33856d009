//go:build deploy

package deploy

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

const files = 50

var mainJob = []string{"-o", "collect.h5", "output_*.dat"}

// checkInstalled asserts that the man page and the completions are under prefix, and work.
func checkInstalled(t *testing.T, prefix string) {
	t.Helper()
	page := testenv.Run(t, "", "man", "-M", filepath.Join(prefix, "share/man"), "collect-h5")
	for _, want := range []string{"--from-tars", "collect-h5 extract", "--where"} {
		if !strings.Contains(page, want) {
			t.Errorf("the man page lacks %q", want)
		}
	}
	testenv.Run(t, prefix, "bash", "-c", "source share/bash-completion/completions/collect-h5 && complete -p collect-h5")
}

// unpackTarball returns a folder with the newest tarball for a processor, after checking what comes with the binary.
func unpackTarball(t *testing.T, arch string) string {
	root := t.TempDir()
	newest := testenv.Run(t, inRepository("dist"), "sh", "-c", "ls -t collect-h5-*-linux-"+arch+".tar.gz | head -n 1")
	testenv.Run(t, root, "tar", "xzf", inRepository("dist/"+strings.TrimSpace(newest)), "--strip-components=1")
	checkInstalled(t, root)
	for _, linked := range []string{"go1*", "libhdf5*", "libc6*", "zlib*", "github.com/klauspost/compress*"} {
		if len(Glob(t, root, "share/doc/collect-h5/notices/"+linked+"/*")) == 0 {
			t.Errorf("there is no notice for %s", linked)
		}
	}
	return root
}

func TestTarballInEmptyChroot(t *testing.T) {
	needRoot(t)
	root := unpackTarball(t, runtime.GOARCH)
	s := generated(t, root, files)
	s.run("chroot", append([]string{root, "/bin/collect-h5"}, mainJob...)...)
	s.run("chroot", root, "/bin/collect-h5", "verify", "collect.h5")
	s.check()
}

func TestTarballForArm64(t *testing.T) {
	program := filepath.Join(unpackTarball(t, "arm64"), "bin/collect-h5")
	s := generated(t, t.TempDir(), files)
	emulated := func(args ...string) { s.run("qemu-aarch64", append([]string{program}, args...)...) }
	// A new file and one that is added to are written by different code.
	emulated("-o", "collect.h5", "output_*[0-4].dat")
	emulated(mainJob...)
	emulated("verify", "collect.h5")
	s.check()

	back := t.TempDir()
	emulated("extract", "collect.h5", "-C", back)
	s.run("diff", "-r", "--exclude=params.list", s.originals, back)
}

// TestClone installs what is committed, and removes the clone before using the result.
func TestClone(t *testing.T) {
	for name, command := range map[string]string{
		"make install": `make install PREFIX="$1"`,
		"go install":   `unset CGO_CPPFLAGS CGO_LDFLAGS; GOBIN="$1/bin" go install ./cmd/collect-h5`,
	} {
		t.Run(name, func(t *testing.T) {
			clone, prefix := t.TempDir(), t.TempDir()
			testenv.Run(t, clone, "git", "clone", "--quiet", "file://"+Root, ".")
			testenv.Run(t, clone, "sh", "-c", command, "sh", prefix)
			Check(t, os.RemoveAll(clone))
			if name == "make install" {
				checkInstalled(t, prefix)
			}
			s := generated(t, t.TempDir(), files)
			s.run(filepath.Join(prefix, "bin/collect-h5"), mainJob...)
			s.check()
		})
	}
}

// TestImage needs neither a container engine nor a registry: its base image is
// a minimal Debian with this machine's Go.
func TestImage(t *testing.T) {
	needRoot(t)
	work := t.TempDir()
	buildah := func(args ...string) string {
		t.Helper()
		storage := []string{"--storage-driver", "vfs", "--root", work + "/images", "--runroot", work + "/run"}
		return strings.TrimSpace(testenv.Run(t, work, "buildah", append(storage, args...)...))
	}
	goEnv := func(name string) string { return strings.TrimSpace(testenv.Run(t, "", "go", "env", name)) }

	base := buildah("from", "scratch")
	root := buildah("mount", base)
	testenv.Run(t, work, "debootstrap", "--variant=minbase", "--include=ca-certificates", "bookworm", root)
	testenv.Run(t, work, "cp", "-aL", goEnv("GOROOT"), root+"/usr/local/go")
	buildah("config", "--env", "PATH=/usr/local/go/bin:/usr/sbin:/usr/bin:/sbin:/bin", "--env", "GOMODCACHE=/modules", base)
	buildah("commit", "--rm", base, "localhost/base")
	testenv.Run(t, Root, "go", "mod", "download")
	buildah("build", "--isolation", "chroot", "--pull-never", "--build-arg", "BASE=localhost/base",
		"--volume", goEnv("GOMODCACHE")+":/modules:ro", "--tag", "localhost/collect-h5", Root)

	t.Run("buildah", func(t *testing.T) {
		s := generated(t, t.TempDir(), files)
		container := buildah("from", "--pull-never", "localhost/collect-h5")
		buildah(append([]string{"run", "--isolation", "chroot", "--volume", s.dir + ":/data", container, "collect-h5"}, mainJob...)...)
		s.check()
	})
	t.Run("apptainer", func(t *testing.T) {
		s := generated(t, t.TempDir(), files)
		t.Setenv("APPTAINER_CACHEDIR", work+"/cache")
		buildah("push", "localhost/collect-h5", "docker-archive:image.tar")
		testenv.Run(t, work, "apptainer", "build", "collect-h5.sif", "docker-archive:image.tar")
		s.run("apptainer", append([]string{"run", "--no-privs", "--bind", s.dir, work + "/collect-h5.sif"}, mainJob...)...)
		s.check()
	})
}
