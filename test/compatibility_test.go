package test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

func TestFormatVersion1StaysReadable(t *testing.T) {
	t.Parallel()
	fixtures := filepath.Join(Root, "testdata/v1")
	sources := filepath.Join(fixtures, "sources")
	for layout, files := range map[string]int{"tree": 9, "stack": 5} {
		t.Run(layout, func(t *testing.T) {
			dir := WriteFiles(t, t.TempDir(), map[string]string{"collect.h5": ContentOf(t, fixtures, layout+".h5")})
			extractsWhole := func(want int) {
				out := t.TempDir()
				Run(t, dir, "verify", "collect.h5").Expect(t, 0)
				Run(t, dir, "extract", "collect.h5", "-C", out).Expect(t, 0)
				ExpectSame(t, len(FilesIn(t, out)), want)
				for _, name := range FilesIn(t, out) {
					if name != "output_L12_1.dat" && ContentOf(t, out, name) != ContentOf(t, sources, name) {
						t.Errorf("%s comes back as %q", name, ContentOf(t, out, name))
					}
				}
			}
			extractsWhole(files)
			if listed := Run(t, dir, "ls", "--where=L=8", "collect.h5").Expect(t, 0).Stdout; !strings.Contains(listed, "output_L8_1.dat") {
				t.Errorf("ls shows:\n%s", listed)
			}

			Check(t, os.CopyFS(dir, os.DirFS(sources)))
			o := Run(t, WriteFiles(t, dir, map[string]string{"output_L12_1.dat": TableText(1, 3)}), "--json", "output_*.dat").Expect(t, 0).Outcome(t)
			ExpectSame(t, []int{o.Collected, o.AlreadyPresent}, []int{1, 3})
			extractsWhole(files + 1)
		})
	}
}

// secondRelease returns a folder with the sources of testdata/v1/second, and those of its collections that match glob.
func secondRelease(t *testing.T, glob string) string {
	t.Helper()
	fixtures := filepath.Join(Root, "testdata/v1/second")
	dir := t.TempDir()
	Check(t, os.CopyFS(dir, os.DirFS(filepath.Join(fixtures, "sources"))))
	for _, path := range Glob(t, fixtures, glob) {
		WriteFiles(t, dir, map[string]string{filepath.Base(path): ContentOf(t, "", path)})
	}
	return dir
}

func TestTheSecondReleasesFilesStayReadable(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		inputs []string
		files  int
		// next is added to the collection.
		next string
	}{
		"folders": {[]string{"--all", "runs"}, 7, "runs/T2.5/energy.dat"},
		"blocks":  {[]string{"run.log", "dump.xyz", "iv_B0.1T.dat"}, 3, "iv_B0.2T.dat"},
		"listed":  {[]string{"out_8_1.dat", "out_8_2.dat", "out_16_1.dat"}, 3, "out_16_2.dat"},
		"parts":   {[]string{"dump.xyz", "out_8_1.dat"}, 2, "out_8_2.dat"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := secondRelease(t, name+"*.h5")
			output := name + ".h5"
			sources := filepath.Join(Root, "testdata/v1/second/sources")
			next := ContentOf(t, sources, "out_8_2.dat")
			extractsWhole := func(want int, isOriginalKept bool) {
				out := t.TempDir()
				Run(t, dir, "verify", "--thorough", output).Expect(t, 0)
				Run(t, dir, "extract", output, "-C", out).Expect(t, 0)
				ExpectSame(t, len(FilesIn(t, out)), want)
				for _, file := range FilesIn(t, out) {
					switch {
					case file == c.next:
						ExpectText(t, ContentOf(t, out, file), next)
					case strings.HasSuffix(file, ".gz") && !isOriginalKept:
						ExpectText(t, testenv.Run(t, out, "gzip", "-dc", file), testenv.Run(t, sources, "gzip", "-dc", file))
					default:
						ExpectText(t, ContentOf(t, out, file), ContentOf(t, sources, file))
					}
				}
			}
			extractsWhole(c.files, false)

			WriteFiles(t, dir, map[string]string{c.next: next})
			command := append([]string{"--json", "-o", output}, c.inputs...)
			if name != "folders" {
				command = append(command, c.next)
			}
			o := Run(t, dir, command...).Expect(t, 0).Outcome(t)
			ExpectSame(t, o.Deleted, c.files+1)
			ExpectSame(t, o.Replaced, 0)
			extractsWhole(c.files+1, true)
			if name == "listed" {
				Run(t, dir, "table", output, "--where=T=0.75", "--where=seed=2").Expect(t, 0)
			}
		})
	}
}

func TestTheSecondReleasesPiecesInSeveralPartsAreOneSource(t *testing.T) {
	t.Parallel()
	for _, way := range []string{"grow", "merge"} {
		dir := secondRelease(t, "parts*.h5")
		texts := map[string]string{"dump.xyz": ContentOf(t, dir, "dump.xyz"), "out_8_1.dat": ContentOf(t, dir, "out_8_1.dat")}
		if way == "grow" {
			texts["dump.xyz"] += "2\nstep=300\nAr 0.3 1.5\nAr 2.3 3.5\n"
			Run(t, WriteFiles(t, dir, texts), "-o", "parts.h5", "dump.xyz").Expect(t, 0)
		}
		Run(t, dir, "merge", "parts.0*.h5").Expect(t, 0)
		expectExtracted(t, dir, texts)
	}
}

func TestReplaceLeavesOneOfTheSecondReleasesTwoVersions(t *testing.T) {
	t.Parallel()
	dir := secondRelease(t, "twice.h5")
	Check(t, os.Rename(filepath.Join(dir, "twice.h5"), filepath.Join(dir, "collect.h5")))
	texts := map[string]string{"run.log": ContentOf(t, dir, "run.log"), "out_8_1.dat": ContentOf(t, dir, "out_8_1.dat")}
	Run(t, dir, "--replace", "run.log").Expect(t, 0)
	expectExtracted(t, dir, texts)
}

var releasedRecord = filepath.Join(Root, "testdata/released")

func TestTheReleasedGoAPIStillCompiles(t *testing.T) {
	t.Parallel()
	Binary(t) // makes `go test` run this again when a source file has changed
	testenv.Run(t, releasedRecord, "go", "build", ".")
}

func TestTheReleasedFlagsStillParse(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	form := regexp.MustCompile(`^collect-h5 (\w+ )?(-\w )?((--[\w-]+).*)\n$`)
	for line := range strings.Lines(ContentOf(t, releasedRecord, "flags.txt")) {
		match := form.FindStringSubmatch(line)
		command, short, uses, long := match[1], strings.TrimSpace(match[2]), match[3], match[4]
		// A switch that had come to take a value would swallow the --help.
		r := Run(t, dir, strings.Fields(command+uses+" --help")...)
		if r.Code != 0 || !strings.Contains(r.Stdout, "Usage:") {
			t.Errorf("%sends with %d: %s", line, r.Code, r.Stderr)
		} else if short != "" && !regexp.MustCompile(short+", "+long+`\s`).MatchString(r.Stdout) {
			t.Errorf("collect-h5 %shas no %s for %s", command, short, long)
		}
	}
}

func TestTheReleasedExitCodesAndJSON(t *testing.T) {
	t.Parallel()
	var record struct {
		Files map[string]string
		Jobs  []struct {
			Command string
			Code    int
			JSON    any
		}
	}
	Check(t, json.Unmarshal([]byte(ContentOf(t, releasedRecord, "jobs.json")), &record))
	dir := WriteFiles(t, t.TempDir(), record.Files)
	for _, job := range record.Jobs {
		// The size of a bundle that pack has just made depends on the time of day in its headers.
		if _, bundle, found := strings.Cut(job.Command, "--from-tars "); found {
			job.JSON.(map[string]any)["bytes_in"] = float64(len(ContentOf(t, dir, bundle)))
		}
		r := Run(t, dir, strings.Fields(job.Command)...)
		if r.Code != job.Code {
			t.Fatalf("%s: exit code %d, and the release gave %d\n%s", job.Command, r.Code, job.Code, r.Stderr)
		}
		if job.JSON != nil {
			var printed any
			Check(t, json.Unmarshal([]byte(r.Stdout), &printed))
			expectSuperset(t, job.Command+": ", printed, job.JSON)
		}
	}
}

// freeToChange matches the keys that hold a message or the size of an output, which
// is also what merge reads. Only their type is promised.
var freeToChange = regexp.MustCompile(`\.(reason|error|bytes|bytes_out|space_needed)$|^merge .*\.bytes_in$`)

// expectSuperset fails the test unless the JSON value got is the released one, but for keys that it adds.
func expectSuperset(t *testing.T, path string, got, released any) {
	t.Helper()
	if reflect.TypeOf(got) != reflect.TypeOf(released) {
		t.Errorf("%s is %#v, and the release gave %#v", path, got, released)
		return
	}
	switch released := released.(type) {
	case map[string]any:
		for key, value := range released {
			expectSuperset(t, path+"."+key, got.(map[string]any)[key], value)
		}
	case []any:
		list := got.([]any)
		if len(list) != len(released) {
			t.Errorf("%s is %v, and the release gave %v", path, list, released)
			return
		}
		for i := range released {
			expectSuperset(t, fmt.Sprintf("%s[%d]", path, i), list[i], released[i])
		}
	default:
		if got != released && !freeToChange.MatchString(path) {
			t.Errorf("%s is %#v, and the release gave %#v", path, got, released)
		}
	}
}
