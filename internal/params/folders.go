package params

import (
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/collecth5/collect-h5/internal/value/attr"
)

// maxFolderValues bounds the attributes that a long path costs.
const maxFolderValues = 64

// folderValues returns the parameters that the folders in dir give, the outermost first.
func (r *Rules) folderValues(dir string) (values []nameValue) {
	if !hasDigit(dir) && !hasAssignmentMark(dir) {
		return nil
	}
	values = make([]nameValue, 0, 4)
	names := appendFolders(make([]pathName, 0, 8), dir)
	for i, name := range names {
		first := len(values)
		values = r.appendValues(values, name)
		numberRepeatedKeys(values[first:])
		if key := keyInFolderAbove(names, i); key != "" && len(values) > first {
			keyed := values[first]
			keyed.Name, keyed.isBare = safeName(key), false
			values[first].isRepeat = true
			values = slices.Insert(values, first, keyed)
		}
		for j := first; j < len(values); j++ {
			values[j].depth = i
		}
	}
	return values[max(0, len(values)-maxFolderValues):]
}

// keyInFolderAbove returns the key of names[i] if folders take turns as keys and numbers,
// as in T/1.5/seed/2. A single such pair is more like runs/1, unless its key is a symbol.
func keyInFolderAbove(names []pathName, i int) string {
	isPair := func(i int) bool {
		return i > 0 && i < len(names) && isNumber(names[i].text) && isIdentifier(names[i-1].text) && !hasDigit(names[i-1].text)
	}
	if !isPair(i) {
		return ""
	}
	key := names[i-1].text
	if isPair(i-2) || isPair(i+2) || startsUpper(key) && utf8.RuneCountInString(key) <= 2 {
		return key
	}
	return ""
}

// nameBareValues calls the bare numbers p1, p2, …, after the count of earlier ones, and returns the new count.
func nameBareValues(values []nameValue, count int) int {
	for i := range values {
		if values[i].isBare {
			count++
			values[i].Name = positional(count)
		}
	}
	return count
}

// numberRepeatedKeys renames the second L of L8_L16 to L_2, since neither is wrong.
func numberRepeatedKeys(values []nameValue) {
	for i := range values {
		v := &values[i]
		key := v.Name
		clashes := func(earlier nameValue) bool { return earlier.Name == v.Name && !sameValue(earlier.Value, v.Value) }
		for n := 2; key != "" && slices.ContainsFunc(values[:i], clashes); n++ {
			v.Name = key + "_" + strconv.Itoa(n)
		}
	}
}

// keyedParams returns the values that have keys, those of the innermost folder first.
func keyedParams(values []nameValue) (params []attr.Attr) {
	params = slices.Grow(params, len(values))
	for end := len(values); end > 0; {
		start := end - 1
		for start > 0 && values[start-1].depth == values[start].depth {
			start--
		}
		for _, v := range values[start:end] {
			if !v.isBare {
				params = append(params, v.Attr)
			}
		}
		end = start
	}
	return params
}
