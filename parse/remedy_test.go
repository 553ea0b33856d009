package parse

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/parse/internal/message"
)

var flagPattern = regexp.MustCompile(`(--accept-short)|(--(?:comments|decimal|delimiter|missing|skip-rows|widths|wrap)) ('[^']*'|[^ ;]+)`)

// followAdvice returns the options that each piece of advice in reason leads to.
func followAdvice(reason string) (all []Options) {
	for advice := range strings.SplitSeq(strings.ReplaceAll(reason, "';'", "'\x00'"), "; ") {
		matches := flagPattern.FindAllStringSubmatch(advice, -1)
		if matches == nil || strings.HasPrefix(advice, "--widths cuts") {
			continue
		}
		var o Options
		for _, m := range matches {
			value := strings.ReplaceAll(strings.Trim(m[3], "'"), "\x00", ";")
			o = o.with(message.NewRemedy("", flagname.Flag(strings.TrimPrefix(m[1]+m[2], "--")), value))
		}
		all = append(all, o)
	}
	return all
}

func TestRemedies(t *testing.T) {
	for text, want := range map[string]string{
		"1 2 3\n4 x 6\n":                          "--missing x makes",
		"1 2 3\n4 x 6\n7 8 y\n":                   "--missing x --missing y makes",
		"1 x 3\n4 x 6\n7 x 9\n1 2 3\n":            "--missing x makes",
		"1 2.50\n2 x\n3 4.50\n4 4.5":              "--missing x --accept-short makes",
		"# t x\n1 2\nNOTE: hot\n3 4\n":            "use --comments '#' --comments NOTE",
		"1 2\n* hot\n3 4\n% c\n5 6\n":             "use --comments '*' --comments %",
		"156.941871509.91096\n":                   "try --widths 9,10",
		"  5.5  17.25\n  5.5-117.25\n":            "try --widths 5,7",
		"  1.000********\n  2.000   3.000\n":      "try --widths 7,8 --missing '*'",
		"1.5 2.5 3.5\n1.5     3.5\n1.5 2.5 3.5\n": "try --widths 3,4,4",
		"1,5 2,5\n3,5 4,5\n":                      "use --decimal ,",
		"1:2\n3:4\n":                              "use --delimiter :",
		"1.5 2 3\n4\n5.5 6 7\n8\n":                "use --wrap 2",
		"1.5 2\n3 4\n5 6 7\n8 9 1\n":              "use --skip-rows 2",

		// No flag mends these.
		"1 2 3\n4 x 6\n7 8 9\n1 2 3\n4 5\n": "",
		"1 2 3\n4 5\n6 7 8\n":               "",
		"just words\n":                      "",
	} {
		_, err := blocksAllWays(t, []byte(text), Options{})
		if err == nil || !strings.Contains(err.Error(), want) || want == "" && strings.Contains(err.Error(), "--") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// Whatever a refusal advises leads to a table.
func TestEveryRemedyWorks(t *testing.T) {
	followed := 0
	for seed := range trials(500) {
		r := rand.New(rand.NewPCG(seed, 10))
		s := newStructured(r)
		if r.IntN(2) == 0 {
			s = &structured{}
			s.addTable(r, pick(r, 3, 6, 20), []int{3}, "")
		}
		s.damage(r)
		_, err := blocksAllWays(t, []byte(s.text()), Options{})
		refusal, refused := errors.AsType[*Error](err)
		if !refused {
			continue
		}
		for _, o := range followAdvice(refusal.Reason) {
			followed++
			if _, err := blocksAllWays(t, []byte(s.text()), o); err != nil {
				t.Errorf("seed %d: after %q, %+v gives %v", seed, refusal.Reason, o, err)
			}
		}
	}
	if followed < int(trials(50)) {
		t.Errorf("only %d remedies were named", followed)
	}
}

func TestAWarningNamesTheLinesToSkip(t *testing.T) {
	for _, text := range []string{"title\n4 64 4\nt x\n1.5 2\n3 4.25\n", "0,1,2\n1.5,2,3\n4,5,6\n", "7 7\nn = 1\n1 2 3\n4 5 6\nn = 2\n1 2 3\n4 5 6\n"} {
		blocks, err := blocksAllWays(t, []byte(text), Options{})
		if err != nil || len(blocks[0].Warnings) != 1 {
			t.Fatalf("%q: %v, %v", text, warningsOf(blocks), err)
		}
		count := len(blocks)
		blocks, err = blocksAllWays(t, []byte(text), followAdvice(blocks[0].Warnings[0].Reason)[0])
		if err != nil || len(warningsOf(blocks)) > 0 || len(blocks) != count {
			t.Errorf("%q, as advised: %v, %v", text, warningsOf(blocks), err)
		}
	}
}
