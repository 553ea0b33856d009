package parameters

import (
	"bytes"
	"context"
	"io"
	"iter"
	"maps"
	"slices"

	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/params/document"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store/read"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
	"github.com/collecth5/collect-h5/internal/text/reprint"
)

// Configs gathers the files that may be configurations. Of two with one path, the later counts.
type Configs struct {
	params.ConfigFinder
	// StoredWins means that [Configs.Search] adds no file in the place of a stored one.
	StoredWins bool

	job        *job.Job
	globs      params.ConfigGlobs
	candidates map[string]*candidate // by their clean paths
}

// A candidate is on disk, or else has its text at hand.
type candidate struct {
	onDisk string         // its path
	pieces map[int][]byte // by their numbers
	// where is how a warning about it begins. It has no path if the user has had that warning before.
	where report.Message
}

// NewConfigs returns an empty set, for the usual names and for those that the globs match.
func NewConfigs(j *job.Job, globs params.ConfigGlobs) *Configs {
	return &Configs{ConfigFinder: globs.Finder(), job: j, globs: globs, candidates: map[string]*candidate{}}
}

// HasAny reports whether a file has been added.
func (c *Configs) HasAny() bool { return len(c.candidates) > 0 }

// AddFile adds the file at path, which is called name, if it may be a configuration.
func (c *Configs) AddFile(name, path string) {
	if c.MayBe(name) {
		c.candidates[name] = &candidate{onDisk: path, where: report.Message{Path: path}}
	}
}

// AddMember is AddFile for the member of a bundle, whose content it reads at once.
func (c *Configs) AddMember(name string, content io.Reader) {
	if !c.MayBe(name) {
		return
	}
	if text, err := readConfig(content); err == nil { // What is wrong with a bundle is reported when it is collected.
		c.candidates[name] = &candidate{pieces: map[int][]byte{0: text}}
	}
}

// AddStored is AddFile for an entry of a collection. An earlier release may have stored it as tables.
func (c *Configs) AddStored(name string, e *schema.Entry, where report.Message) {
	if !e.HasSource() || !e.Source.HasFile() || e.Source.Link || e.IsFolder() || !c.MayBe(name) {
		return
	}
	config, _ := c.Named(name)
	if e.Kind == schema.Numbers && !e.Type.IsRow() && !config.MustRead() {
		return
	}
	var text bytes.Buffer
	var err error
	switch {
	case e.Source.Size > document.MaxSize:
		return
	case e.Kind == schema.Bytes:
		_, err = read.Values(e, func(rows []byte) error {
			text.Write(rows)
			return nil
		})
	default:
		_, err = read.Text{Entries: []*schema.Entry{e}, Partial: e.IsPiece()}.Write(&text, new(reprint.Restorer))
	}
	if err != nil { // Damage is for verify to report, and must not stop other runs from being added.
		return
	}
	if c.candidates[name] == nil || c.candidates[name].pieces == nil || !e.IsPiece() {
		c.candidates[name] = &candidate{pieces: map[int][]byte{}, where: where}
	}
	c.candidates[name].pieces[e.PieceNumber()] = text.Bytes()
}

func readConfig(from io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(from, document.MaxSize+1))
}

func (c *Configs) textOf(of *candidate) ([]byte, error) {
	if of.onDisk == "" {
		var text []byte
		for _, number := range slices.Sorted(maps.Keys(of.pieces)) {
			text = append(text, of.pieces[number]...)
		}
		return text, nil
	}
	f, err := source.Open(c.job.FS, of.onDisk)
	if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // It is only read.
	return readConfig(io.LimitReader(fsys.Reader(f.File), f.Info.Size))
}

// Load reads the configurations among the candidates, gives them to each of the rules,
// and warns about those that are no use. paths are those of all files of the sweep. It
// returns the paths that are no tables, because they are configurations or are meant to be.
func (c *Configs) Load(paths iter.Seq[string], rules ...*params.Rules) (map[string]bool, error) {
	found := c.Find(slices.Sorted(maps.Keys(c.candidates)), paths)
	outcomes := make([]params.ConfigOutcome, len(found))
	err := parallel.Each(len(found), max(c.job.Inputs.InFlight, 1), func(i int) error {
		if text, err := c.textOf(c.candidates[found[i].Path]); err == nil {
			outcomes[i] = found[i].Read(text)
		} else if found[i].IsNamed { // Any other is an input, and is refused as that.
			outcomes[i].Warning = "this configuration cannot be read: " + fsys.Cause(err).Error()
		}
		return context.Cause(c.job.Stop)
	})
	if err != nil {
		return nil, err
	}

	isConfig := map[string]bool{}
	for i, config := range found {
		if m := c.candidates[config.Path].where; outcomes[i].Warning != "" && m.Path != "" {
			m.Reason = outcomes[i].Warning
			c.job.Warn(m)
		}
		if !outcomes[i].IsConfig {
			continue
		}
		isConfig[config.Path] = true
		if path := c.candidates[config.Path].onDisk; path != "" && config.IsNamed { // Any other is a source.
			c.job.Audience = c.job.Audience.And(fsys.AudienceOfAll(c.job.FS, path))
		}
		for _, r := range rules {
			r.AddConfig(config, outcomes[i].Contents)
		}
	}
	return isConfig, nil
}
