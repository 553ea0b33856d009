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

func TestTheReleaseAndThisVersionShareACollection(t *testing.T) {
	t.Parallel()
	InBothLayouts(t, func(t *testing.T, layout string) {
		for _, turns := range [][2]string{{Binary(t), ReleasedBinary(t)}, {ReleasedBinary(t), Binary(t)}} {
			dir := t.TempDir()
			for turn := range 3 {
				adder, reader := turns[turn%2], turns[(turn+1)%2]
				WriteFiles(t, dir, TableSet(20*turn, 20*turn+20))
				NewProcess(dir, adder, layout, "--strict", "*.dat").Finish(t).Expect(t, 0)
				NewProcess(dir, reader, "verify", "collect.h5").Finish(t).Expect(t, 0)

				back := t.TempDir()
				NewProcess(dir, reader, "extract", "collect.h5", "-C", back).Finish(t).Expect(t, 0)
				for name, text := range TableSet(0, 20*turn+20) {
					ExpectText(t, ContentOf(t, back, name), text)
				}
			}
			ExpectStored(t, dir, TableSet(0, 60))
		}
	})
}
