package table

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/collecth5/collect-h5/internal/compression"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/view"
	"github.com/collecth5/collect-h5/parse"
)

// A collection does not record where a parameter came from. This file works that out.

// findIncidental returns those of some parameters that say where or when a run was made
// rather than what it is: they stand only in the names of bundles, or only in headers.
func (t *Table) findIncidental(ctx context.Context, among []*parameter) (incidental []*parameter, err error) {
	var inHeaders []*parameter
	var rules *params.Rules
	wasConfigured := false
	for _, p := range among {
		if t.standsOnlyInBundles(p) {
			incidental = append(incidental, p)
			continue
		}
		entry, headers, err := t.headersWith(p)
		if err != nil {
			return nil, err
		}
		if len(headers) == 0 {
			continue
		}
		if rules == nil {
			wasConfigured = len(entry.Options().Config) > 0
			if rules, err = t.rulesOf(entry); err != nil {
				return nil, err
			}
		}
		gives := func(header string) bool {
			found, _, _ := rules.For(entry.Path(), header)
			return params.Lookup(found, p.name) != nil
		}
		if slices.ContainsFunc(headers, gives) && !gives("") {
			inHeaders = append(inHeaders, p)
		}
	}
	if len(inHeaders) == 0 {
		return incidental, nil
	}
	inHeaders, err = t.withoutConfigured(ctx, inHeaders, wasConfigured)
	return append(incidental, inHeaders...), err
}

// headersWith returns a table that has p, and the headers that may have given it that: its own and its file's first.
func (t *Table) headersWith(p *parameter) (entry view.Entry, headers []string, err error) {
	for r, in := range tablesOf(t.runs) {
		if in.params.at(p) == absent {
			continue
		}
		if entry, err = in.open(); err != nil {
			return entry, nil, err
		}
		headers = append(headers, entry.Header)
		if entry.IsPiece() {
			first := in.Bookmark
			first.Name = path.Join(r.file, "0")
			if piece, err := first.Entry(); err == nil {
				headers = append(headers, piece.Header)
			} else if !errors.Is(err, fs.ErrNotExist) {
				return entry, nil, err
			}
		}
		break
	}
	return entry, slices.DeleteFunc(headers, func(header string) bool { return header == "" }), nil
}

func (t *Table) rulesOf(entry view.Entry) (*params.Rules, error) {
	lists, err := t.collection.Lists()
	if err != nil {
		return nil, err
	}
	return entry.Options().Naming(lists).Rules()
}

// withoutConfigured drops the parameters that the headers only repeat from a configuration. A file
// that is kept as bytes has no header, so it shows which those are. If configurations were read
// and no such file was stored, any number may be one of them, though hardly a host or a date.
func (t *Table) withoutConfigured(ctx context.Context, ps []*parameter, wasConfigured bool) ([]*parameter, error) {
	files, err := view.Select([]string{"/" + schema.FilesGroup}, nil)
	if err != nil {
		return nil, err
	}
	isUnknown := wasConfigured
	err = t.collection.Walk(ctx, files, func(file view.Entry, err error) error {
		if err == nil { // Damage outside the selection is not this command's concern.
			isUnknown = false
			ps = slices.DeleteFunc(ps, func(p *parameter) bool { return params.Lookup(file.Params, p.name) != nil })
		}
		return nil
	})
	return slices.DeleteFunc(ps, func(p *parameter) bool { return isUnknown && p.kind != parse.Text }), err
}

func (t *Table) standsOnlyInBundles(p *parameter) bool {
	return t.standsIn(p, func(r *run) string { return r.bundle }) && !t.standsIn(p, (*run).plainPath)
}

func (t *Table) standsInPath(p *parameter) bool {
	return t.standsIn(p, func(r *run) string { return r.name })
}

// standsIn reports whether some text of each run spells its value of p.
func (t *Table) standsIn(p *parameter, textOf func(*run) string) bool {
	return !slices.ContainsFunc(t.runs, func(r *run) bool { return !spells(textOf(r), r.params.cell(p)) })
}

var numeral = regexp.MustCompile(`-?\d+(?:[.p]\d+)?(?:[eE][-+]?\d+)?`)

func spells(text string, value view.Cell) bool {
	if !value.Present || value.Kind == parse.Text {
		return strings.Contains(text, value.Text)
	}
	return slices.ContainsFunc(numeral.FindAllString(text, -1), func(number string) bool {
		x, _ := strconv.ParseFloat(strings.Replace(number, "p", ".", 1), 64)
		return math.Abs(x) == math.Abs(value.Float())
	})
}

// plainPath returns the path of a run's file without its bundle and the ending for compression.
func (r *run) plainPath() string {
	name, _ := compression.CutExt(r.withoutBundle(r.file))
	return name
}

// withoutBundle drops the folders that are called like the bundle: the one that stands for it, and any in it.
func (s *source) withoutBundle(name string) string {
	if s.bundle == "" {
		return name
	}
	return strings.Join(slices.DeleteFunc(strings.Split(name, "/"), func(part string) bool { return part == s.bundle }), "/")
}
