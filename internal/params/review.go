package params

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// A Review tells, without a second pass over a collection, whether [Rules.Reread]
// would change any of its files. It keeps one file of each sort that it is shown.
type Review struct {
	rules   *Rules
	samples map[string]Stored
	// overflows means that there are too many sorts to keep.
	overflows bool
	sort      []byte
}

// These bound the memory of a review. Past them it may only find changes where there are none.
const (
	maxSamples       = 20_000
	maxSampledHeader = 1024
)

// NewReview returns a review that teaches r the files that it is shown.
func (r *Rules) NewReview() *Review { return &Review{rules: r, samples: map[string]Stored{}} }

// Detach lets the review go on learning by itself, so that its rules can be used by many goroutines.
func (v *Review) Detach() {
	rules := *v.rules
	rules.reading = v.rules.reading.clone()
	rules.earlier = nil
	for _, earlier := range v.rules.earlier {
		copied := *earlier
		copied.reading = rules.reading
		rules.earlier = append(rules.earlier, &copied)
	}
	v.rules = &rules
}

// Add shows the review a file that the collection holds, and whose path the rules have not learnt.
func (v *Review) Add(s Stored) {
	v.rules.Learn(s.Path)
	v.sample(s)
}

// AddLearnt shows the review a new table, whose path the rules had learnt when they named it.
func (v *Review) AddLearnt(s Stored) {
	// Only its header can have brought anything new, and only a doubt can need a message.
	if v.rules.reading.hasDoubts || strings.Contains(s.Header, "=") {
		v.sample(s)
	}
}

func (v *Review) sample(s Stored) {
	v.rules.LearnTypes(s.Params)
	v.sort = appendSort(v.sort[:0], s)
	if _, has := v.samples[string(v.sort)]; has {
		return
	}
	if len(v.samples) == maxSamples {
		v.overflows = true
		return
	}
	s.Params = slices.Clone(s.Params)
	s.Header = strings.Clone(s.Header[:min(len(s.Header), maxSampledHeader)])
	v.samples[string(v.sort)] = s
}

// appendSort appends what files share that are read alike and were stored alike: the
// path without its digits and hashes, and the names and types of the parameters.
func appendSort(b []byte, s Stored) []byte {
	for name := range strings.SplitSeq(s.Path, "/") {
		if !isHash(name) {
			b = appendNonDigits(b, name)
		}
		b = append(b, '/')
	}
	for _, p := range s.Params {
		b = append(b, p.Name...)
		switch p.Value.(type) {
		case int64:
			b = append(b, 1)
		case float64:
			b = append(b, 2)
		default:
			b = append(b, 3)
		}
	}
	return b
}

// FindsChanges reports whether the collection may have files whose parameters should change.
func (v *Review) FindsChanges(hand ByHand) bool {
	for _, s := range v.samples {
		if !slices.EqualFunc(v.rules.Reread(s, hand, false), s.Params, isSameParam) {
			return true
		}
	}
	return v.overflows
}

// Unclear returns a name that stays unclear, on the path of a table which has that parameter from nowhere else, or nil.
func (v *Review) Unclear(hand ByHand) *Unclear {
	for _, sort := range slices.Sorted(maps.Keys(v.samples)) {
		s := v.samples[sort]
		u, found := v.rules.findUnclear(s.Path)
		if !found || !s.IsTable {
			continue
		}
		settled := v.rules.Reread(s, hand, false)
		if slices.ContainsFunc(u.keys, func(key string) bool { return Lookup(settled, v.rules.renaming.Of(key)) == nil }) {
			return &u
		}
	}
	return nil
}

func isSameParam(a, b attr.Attr) bool {
	return a.Name == b.Name && attr.Equal(a.Value, b.Value) && reflect.TypeOf(a.Value) == reflect.TypeOf(b.Value)
}
