package job

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/collecth5/collect-h5/"

// mayDestroy names the only places with such a call, and what it is that goes there.
var mayDestroy = map[string]string{
	"internal/job/delete.go":        "sources, with a receipt",
	"internal/sys/fsys/":            "the system calls themselves",
	"internal/commit/":              "drafts and locks, and the old version of the output",
	"internal/job/collect/stdin.go": "the job's own copy of standard input, if empty or in a dry run",
	"internal/ui/listing/spool.go":  "its own temporary file",
	"internal/view/extract/":        "its own temporary files",
	"cmd/collect-h5/job.go":         "an earlier CPU profile",
	"cmd/collect-h5/save.go":        "the file that -o of table or plot names",
	"internal/sys/sched/squeue.go":  "nothing: it starts squeue",
}

// mayVerify names the only packages whose word makes a receipt.
var mayVerify = []string{"internal/job/pack", "internal/store"}

func TestOnlyDeleteCanRemoveASource(t *testing.T) {
	t.Parallel()
	p := loadProgram(t)
	files := p.lookup(t, "internal/sys/fsys", "FS")
	verifier := p.lookup(t, "internal/commit", "Verifier")
	var inDelete, verifiers []string
	for _, pkg := range p.own {
		info, checked := p.check(t, pkg)
		for ident, object := range info.Uses {
			if !isDestructive(object, files) {
				continue
			}
			path := strings.TrimPrefix(pkg.ImportPath, module) + "/" + filepath.Base(p.fset.Position(ident.Pos()).Filename)
			if path == "internal/job/delete.go" {
				inDelete = append(inDelete, object.Name())
			}
			if !slices.ContainsFunc(slices.Collect(maps.Keys(mayDestroy)), func(place string) bool { return strings.HasPrefix(path, place) }) {
				t.Errorf("%s uses %s; only Job.Delete may remove a source", path, object.Name())
			}
		}
		if declaresOne(checked, verifier) {
			verifiers = append(verifiers, strings.TrimPrefix(pkg.ImportPath, module))
		}
	}
	if slices.Sort(inDelete); !slices.Equal(inDelete, []string{"Remove", "RemoveFolder"}) {
		t.Errorf("the search has found %q in Delete", inDelete)
	}
	if slices.Sort(verifiers); !slices.Equal(verifiers, mayVerify) {
		t.Errorf("there are verifiers in %q", verifiers)
	}
}

// isDestructive reports whether a file can lose its name or its content by the use of an object.
// A method of the file system is taken to do that unless it is known not to.
func isDestructive(object types.Object, files *types.Interface) bool {
	name := strings.ToLower(object.Name())
	if object.Pkg() == nil {
		return false
	}
	if function, isFunction := object.(*types.Func); isFunction && function.Signature().Recv() != nil {
		if types.Implements(function.Signature().Recv().Type(), files) {
			return !slices.Contains([]string{"open", "stat", "lstat", "readlink", "list"}, name)
		}
	}
	switch object.Pkg().Path() {
	case "github.com/google/renameio/v2":
		return true
	case "os/exec":
		return strings.HasPrefix(name, "command")
	case "os", "syscall", "golang.org/x/sys/unix":
		name = strings.TrimPrefix(name, "sys_")
		starts := []string{"remove", "rename", "unlink", "rmdir", "truncate", "o_trunc", "creat", "writefile"}
		return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(name, start) })
	}
	return slices.Contains([]string{"_cfunc_unlink", "_cfunc_remove", "_cfunc_rename"}, name)
}

// declaresOne reports whether a package has a concrete type with the methods of an interface.
func declaresOne(pkg *types.Package, wanted *types.Interface) bool {
	return slices.ContainsFunc(pkg.Scope().Names(), func(name string) bool {
		declared, isType := pkg.Scope().Lookup(name).(*types.TypeName)
		return isType && !types.IsInterface(declared.Type()) && types.Implements(types.NewPointer(declared.Type()), wanted)
	})
}

// program is the packages of the command and of the Go API, as the compiler sees them.
type program struct {
	fset     *token.FileSet
	importer types.Importer
	own      []listedPackage
}

type listedPackage struct {
	ImportPath, Dir, Export string
	CompiledGoFiles         []string
}

func loadProgram(t *testing.T) *program {
	t.Helper()
	list := exec.Command("go", "list", "-deps", "-export", "-compiled", "-json=ImportPath,Dir,Export,CompiledGoFiles", "./cmd/...", "./h5read", "./h5write")
	list.Dir = "../.."
	list.Stderr = os.Stderr
	listing, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	p := &program{fset: token.NewFileSet()}
	exports := map[string]string{}
	for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
		var pkg listedPackage
		if err := decoder.Decode(&pkg); err != nil {
			t.Fatal(err)
		}
		exports[pkg.ImportPath] = pkg.Export
		if strings.HasPrefix(pkg.ImportPath, module) {
			p.own = append(p.own, pkg)
		}
	}
	p.importer = importer.ForCompiler(p.fset, "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	return p
}

func (p *program) lookup(t *testing.T, path, name string) *types.Interface {
	t.Helper()
	pkg, err := p.importer.Import(module + path)
	if err != nil {
		t.Fatal(err)
	}
	return pkg.Scope().Lookup(name).Type().Underlying().(*types.Interface)
}

// check finds out what each name in a package stands for.
func (p *program) check(t *testing.T, pkg listedPackage) (*types.Info, *types.Package) {
	t.Helper()
	var files []*ast.File
	for _, path := range pkg.CompiledGoFiles {
		if !filepath.IsAbs(path) { // What cgo has written lies in the build cache.
			path = filepath.Join(pkg.Dir, path)
		}
		file, err := parser.ParseFile(p.fset, path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
	checked, err := (&types.Config{Importer: p.importer}).Check(pkg.ImportPath, p.fset, files, info)
	if err != nil {
		t.Fatal(err)
	}
	return info, checked
}
