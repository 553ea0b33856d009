package test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
	. "github.com/collecth5/collect-h5/test/harness"
)

var updateManual = flag.Bool("update-manual", false, "write the real output into the manual's examples where it differs")

// manualPages returns the paths of the README and of all pages under docs/.
func manualPages(t *testing.T) []string {
	return append(Glob(t, Root, "docs/*.md"), filepath.Join(Root, "README.md"))
}

// TestManualExamples follows each page as a reader would, in one folder that
// starts as a copy of examples/sweep.
//
// In a console block, "$ " starts a command, and the lines below it are what it
// prints. There "…" stands for any text, or alone for any lines. A command must
// succeed unless "echo $?" follows it. On a page with such blocks the python
// blocks run too, and a text block right after one is what that prints.
func TestManualExamples(t *testing.T) {
	t.Parallel()
	for _, path := range manualPages(t) {
		page := ContentOf(t, "", path)
		if !strings.Contains(page, "```console") {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			r := newPageReader(t)
			withRealOutput := exampleBlock.ReplaceAllStringFunc(page, r.follow)
			if *updateManual && withRealOutput != page {
				Check(t, os.WriteFile(path, []byte(withRealOutput), 0o666))
			}
		})
	}
}

var (
	exampleBlock = regexp.MustCompile("(?ms)^```(console|python)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?")
	// A command goes on over lines that end in a backslash.
	commandLine = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)\n`)
)

// A pageReader runs the examples of one page.
type pageReader struct {
	*testing.T
	dir, path string
}

func newPageReader(t *testing.T) pageReader {
	dir, bin := t.TempDir(), t.TempDir()
	Check(t, os.CopyFS(dir, os.DirFS(filepath.Join(Root, "examples/sweep"))))
	Check(t, os.Symlink(Binary(t), filepath.Join(bin, "collect-h5")))
	return pageReader{t, dir, bin + ":" + os.Getenv("PATH")}
}

// follow runs a block, and returns it with the real output in place of any that is wrong.
func (r pageReader) follow(block string) string {
	parts := exampleBlock.FindStringSubmatch(block)
	language, code, shown := parts[1], parts[2], parts[3]
	if language == "console" {
		return strings.Replace(block, code, r.followSession(code), 1)
	}
	printed := testenv.Python(r, r.dir, code)
	if shown == "" {
		return block
	}
	return strings.TrimSuffix(block, shown+"```\n") + r.compare(code, shown, printed) + "```\n"
}

func (r pageReader) followSession(session string) string {
	const showStatus = "echo $?"
	commands := commandLine.FindAllStringSubmatch(session, -1)
	shown := commandLine.Split(session, -1)[1:]
	var corrected strings.Builder
	var last Result
	for i, match := range commands {
		line, command := match[0], match[1]
		if command == showStatus {
			last = Result{Stdout: strconv.Itoa(last.Code) + "\n"}
		} else {
			last = NewProcess(r.dir, "bash", "-c", "exec 2>&1\n"+command).With("PATH="+r.path, "LC_ALL=C").Finish(r)
		}
		statusIsShown := i+1 < len(commands) && commands[i+1][1] == showStatus
		if last.Code != 0 && !statusIsShown {
			r.Fatalf("%s\nhas the exit code %d:\n%s", command, last.Code, last.Stdout)
		}
		corrected.WriteString(line + r.compare(command, shown[i], last.Stdout))
	}
	return corrected.String()
}

// compare returns the output that the page should show.
func (r pageReader) compare(command, shown, printed string) string {
	if outputPattern(shown).MatchString(printed) {
		return shown
	}
	if !*updateManual {
		r.Errorf("%s\nprints\n%s\nbut the page shows\n%s\nTo correct it: go test ./test -run Manual -update-manual", command, printed, shown)
	}
	return printed
}

// Times vary from run to run, and sizes with the version of awk.
const measurement = `\b[0-9.]+ (?:s|[kMG]?B)\b|\b[0-9]+% smaller`

func outputPattern(shown string) *regexp.Regexp {
	var pattern strings.Builder
	for line := range strings.Lines(shown) {
		if line == "…\n" {
			pattern.WriteString(`(?:.*\n)*`)
			continue
		}
		line = regexp.MustCompile(measurement).ReplaceAllString(line, "…")
		pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*"))
	}
	return regexp.MustCompile(`^` + pattern.String() + `$`)
}

func TestManualLinks(t *testing.T) {
	t.Parallel()
	code := regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	localLink := regexp.MustCompile(`\]\(([^):#]*)(#[^)]*)?\)`)
	for _, path := range manualPages(t) {
		prose := code.ReplaceAllString(ContentOf(t, "", path), "")
		for _, link := range localLink.FindAllStringSubmatch(prose, -1) {
			target, anchor := path, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !hasAnchor(ContentOf(t, "", target), anchor) {
				t.Errorf("%s: the link to %s%s leads nowhere", filepath.Base(path), link[1], anchor)
			}
		}
	}
}

// hasAnchor spells the page's headings as GitHub does in a link.
func hasAnchor(page, anchor string) bool {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		words := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		if "#"+strings.ReplaceAll(words, " ", "-") == anchor {
			return true
		}
	}
	return false
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	t.Parallel()
	readme := ContentOf(t, Root, "README.md")
	for _, path := range Glob(t, Root, "docs/*.md") {
		if name := "docs/" + filepath.Base(path); !strings.Contains(readme, "]("+name+")") {
			t.Errorf("the README has no link to %s", name)
		}
	}
}
