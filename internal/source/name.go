package source

import (
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Clean turns any path into a name: no leading slash, and no "." or ".." parts.
func Clean(p string) string {
	clean := path.Clean(p)
	if clean == "." || clean == ".." || clean[0] == '/' || strings.HasPrefix(clean, "../") {
		return path.Clean("/" + p)[1:]
	}
	return clean
}

// Namer returns a function that gives the name of an input: its [Clean] path,
// from the working directory if it lies inside that.
func Namer() func(path string) string { return findWorkingDir().name }

// RealPath returns the absolute path of a folder, without symbolic links if those can be followed.
func RealPath(folder string) string {
	// The links come first, since ".." after one leads elsewhere than it seems to.
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		folder = resolved
	}
	return path.Clean("/" + findWorkingDir().locate(folder))
}

// workingDir holds the spellings of the working directory: the shell's, and
// then the system's, which has no symbolic links. It is empty if they are unknown.
type workingDir []string

func findWorkingDir() workingDir {
	shell, err := os.Getwd()
	if err != nil {
		return nil
	}
	system, err := filepath.EvalSymlinks(shell)
	if err != nil {
		return workingDir{shell}
	}
	return workingDir{shell, system}
}

func (w workingDir) name(typed string) string {
	if !path.IsAbs(typed) && !strings.Contains(typed, "..") {
		return Clean(typed)
	}
	for _, home := range w {
		if inside, ok := strings.CutPrefix(absolute(home, typed), home+"/"); ok {
			return inside
		}
	}
	return Clean(typed)
}

// root is the location of the file system's root.
const root = ""

// locate returns a path's location: one spelling for all ways to type it, which
// is absolute and clean and has no slash at its end.
func (w workingDir) locate(typed string) string {
	if len(w) == 0 {
		return strings.TrimSuffix(absolute("/", typed), "/")
	}
	shell, system := w[0], w[len(w)-1]
	location := absolute(system, typed)
	if shell != system {
		if inside, ok := strings.CutPrefix(location+"/", shell+"/"); ok {
			location = path.Join(system, inside)
		}
	}
	return strings.TrimSuffix(location, "/")
}

func absolute(dir, typed string) string {
	if path.IsAbs(typed) {
		return path.Clean(typed)
	}
	return path.Clean(dir + "/" + typed)
}
