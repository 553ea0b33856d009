package intake

import (
	"context"
	"io"

	"github.com/collecth5/collect-h5/internal/compression"
	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/params/document"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/sys/fsys"
	"github.com/collecth5/collect-h5/parse"
	"github.com/collecth5/collect-h5/tarball"
)

// This file keeps configurations and other documents from being searched for tables.

var errDocument = refusal("it is a document such as JSON, YAML or XML, not a table; %v keeps it as bytes, and %v reads its keys and leaves it",
	flagname.All, flagname.Config)

// isDocument goes by a file's name and its first bytes.
func isDocument(path string, c *content) bool {
	head := c.whole
	if !c.isInMemory() {
		head, _ = c.head(64 << 10) // An error shows when the file is read.
	}
	name, _ := compression.CutExt(path)
	return document.Is(name, head)
}

// isConfig reports whether a file or member is a configuration. For a member that
// is news, so it has a warning to pass on if that does not read well.
func (r *reader) isConfig(o origin, c *content) (is bool, warnings []parse.Warning) {
	if o.bundle == "" {
		return r.Configs[o.path], nil
	}
	config, isNamed := r.ConfigFinder.Named(o.path)
	if !isNamed && !params.IsConfig(o.path) {
		return false, nil
	}
	text, _ := c.head(document.MaxSize + 1) // An error shows when the member is stored.
	outcome := config.Read(text)
	if outcome.Warning != "" {
		warnings = []parse.Warning{{Reason: outcome.Warning}}
	}
	return outcome.IsConfig, warnings
}

// ListMembers shows visit the clean path and the content of each file in a bundle, as far as that can be read.
func ListMembers(ctx context.Context, files fsys.FS, in source.Input, visit func(path string, content io.Reader)) {
	f, err := source.Open(files, in.Path)
	if err != nil {
		return // This, and any damage, is reported when the bundle is read in earnest.
	}
	defer f.Close() //nolint:errcheck // It is only read.
	b := &bundle{reader: &reader{intake: &intake{}, ctx: ctx}, file: f.File, size: f.Info.Size}
	b.folder, _ = source.CutBundleExt(in.Name)
	_, _ = b.pass(func(_ int, m *tarball.Member, content io.Reader) error {
		if m.Kind == tarball.File {
			visit(b.origin(m).path, content)
		}
		return nil
	})
}
