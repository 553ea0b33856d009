package params

import (
	"path"
	"slices"
	"strings"

	"github.com/collecth5/collect-h5/internal/params/document"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// This file gives each file the values of the configurations that serve it.

// configs holds the configurations by the folder that they serve, with the slash after it.
type configs map[string]*folderConfigs

type folderConfigs struct {
	// general has those that serve all of the folder.
	general []*configFile
	// byValues has those whose names say which run they are for, as run_3.json does.
	byValues map[string][]*configFile
	// byKind counts those, and has one of each kind.
	byKind map[string]*kindOfConfigs
}

type kindOfConfigs struct {
	first *configFile
	count int
}

type configFile struct {
	path, stem string
	isAside    bool // it lies in a folder of its own, such as .hydra/
	values     []document.Value
}

// AddConfig lets a configuration give its values to the files that it serves. It
// takes the place of any that was added under the same path.
func (r *Rules) AddConfig(c Config, contents document.Contents) {
	own, base := splitPath(c.Path)
	dir := FolderServedBy(c.Path)
	file := &configFile{path: c.Path, stem: stem(base), isAside: dir != own, values: splitAssignments(contents.Values)}
	for _, v := range file.values {
		if v.IsText && isNumber(v.Text) {
			r.reading.texts[v.Key] = true
		} else {
			r.reading.learnType(v.Key, v.Text)
		}
	}

	in := r.configs[dir]
	if in == nil {
		in = &folderConfigs{}
		r.configs[dir] = in
	}
	values := Values(file.stem)
	if values == "" || c.ByItself || values == Values(strings.TrimSuffix(dir, "/")) {
		in.general, _ = withConfig(in.general, file)
	} else {
		in.addForRun(values, file)
	}
}

// FolderServedBy returns the folder that a configuration is for, with the slash after
// it: its own, or the one above if that is hidden or is called like a configuration.
func FolderServedBy(config string) string {
	dir, _ := splitPath(config)
	above, folder := splitPath(strings.TrimSuffix(dir, "/"))
	if strings.HasPrefix(folder, ".") || slices.Contains(configWords, strings.ToLower(folder)) {
		return above
	}
	return dir
}

func (in *folderConfigs) addForRun(values string, file *configFile) {
	if in.byValues == nil {
		in.byValues = map[string][]*configFile{}
		in.byKind = map[string]*kindOfConfigs{}
	}
	var isNew bool
	in.byValues[values], isNew = withConfig(in.byValues[values], file)
	kind := in.byKind[Kind(file.path)]
	switch {
	case kind == nil:
		in.byKind[Kind(file.path)] = &kindOfConfigs{file, 1}
	case isNew:
		kind.count++
	default:
		kind.first = file
	}
}

// withConfig keeps files in the order of their paths, so that the order of adding does not matter.
func withConfig(files []*configFile, file *configFile) (with []*configFile, isNew bool) {
	i, isKnown := slices.BinarySearchFunc(files, file, byPath)
	if isKnown {
		files[i] = file
		return files, false
	}
	return slices.Insert(files, i, file), true
}

func byPath(a, b *configFile) int { return strings.Compare(a.path, b.path) }

// splitAssignments gives the values their stored names, and makes two of a line such as "L = 8, T = 0.5".
func splitAssignments(values []document.Value) []document.Value {
	split := make([]document.Value, 0, len(values))
	for _, v := range values {
		var several []attr.Attr
		section := v.Key[:strings.LastIndexByte(v.Key, '.')+1]
		if !v.IsText && strings.Contains(v.Text, "=") {
			several = assignments(v.Key[len(section):] + "=" + v.Text)
		}
		if len(several) < 2 {
			v.Key = safeName(v.Key)
			split = append(split, v)
			continue
		}
		for _, p := range several {
			split = append(split, document.Value{Key: section + p.Name, Text: attr.Format(p.Value), IsText: !IsNumber(p.Value)})
		}
	}
	return split
}

// configFor returns the values that configurations give a file. The nearest wins.
func (r *Rules) configFor(name string) (params []attr.Attr) {
	if len(r.configs) == 0 {
		return nil
	}
	has := map[string]bool{}
	for end := len(name); end >= 0; {
		dir, child := splitPath(name[:end])
		for _, files := range r.configs[dir].serving(child, name, end == len(name)) {
			for _, v := range joinConfigs(files) {
				if !has[v.Key] && len(params) < document.MaxValues {
					has[v.Key] = true
					params = append(params, attr.Attr{Name: v.Key, Value: r.configValue(v)})
				}
			}
		}
		end = len(dir) - 1
	}
	return params
}

func (r *Rules) configValue(v document.Value) any {
	if v.IsText || r.reading.texts[v.Key] {
		return v.Text
	}
	return Parse(v.Text)
}

// serving returns the folder's configurations for the file at path, which is or lies
// in the folder's child. They come in groups of equal rank, the highest first.
func (in *folderConfigs) serving(child, name string, isFile bool) (ranks [][]*configFile) {
	if in == nil {
		return nil
	}
	if isFile {
		child = stem(child)
	}
	_, base := splitPath(name)
	own := in.forRun(child, stem(base))

	// nvt.mdp is for nvt.xvg, and then md.mdp is not.
	isNamedAlike := func(f *configFile) bool { return f.stem == child || f.stem == stem(base) }
	for _, files := range [][]*configFile{own, in.general} {
		i := slices.IndexFunc(files, isNamedAlike)
		if i < 0 || IsConfig(files[i].stem) {
			ranks = append(ranks, files)
			continue
		}
		isRival := func(f *configFile) bool { return path.Ext(f.path) == path.Ext(files[i].path) && !IsConfig(f.stem) }
		ranks = append(ranks, files[i:i+1], slices.DeleteFunc(slices.Clone(files), isRival))
	}
	return ranks
}

// forRun returns the configurations whose names have the values of a child of the
// folder. One that is alone of its kind also serves children without values.
func (in *folderConfigs) forRun(child, stem string) (files []*configFile) {
	if in.byValues == nil {
		return nil
	}
	if values := Values(child); values != "" {
		return in.byValues[values]
	}
	for _, file := range in.byValues[Values(stem)] {
		if file.isAside { // configs/run_3.json is for results/run_3.dat.
			files = append(files, file)
		}
	}
	for _, kind := range in.byKind {
		if kind.count == 1 && Values(stem) == "" {
			files = append(files, kind.first)
		}
	}
	slices.SortFunc(files, byPath)
	return files
}

// joinConfigs returns the values of configurations of equal rank. Where they
// disagree, each key gets its file's name before it: em.nsteps and md.nsteps.
func joinConfigs(files []*configFile) (joined []document.Value) {
	if len(files) == 1 {
		return files[0].values
	}
	first, differs := map[string]string{}, map[string]bool{}
	for _, file := range files {
		for _, v := range file.values {
			if earlier, has := first[v.Key]; !has {
				first[v.Key] = v.Text
			} else if !agree(earlier, v.Text) {
				differs[v.Key] = true
			}
		}
	}
	for _, file := range files {
		label := file.stem
		if slices.ContainsFunc(files, func(f *configFile) bool { return f != file && f.stem == file.stem }) {
			label = path.Base(file.path)
		}
		for _, v := range file.values {
			if differs[v.Key] {
				v.Key = safeName(strings.ReplaceAll(label, "=", "_") + "." + v.Key)
			}
			joined = append(joined, v)
		}
	}
	return joined
}
