// Package flagname spells the flags that messages name. A test of the command
// checks that each exists, and that no other package but cmd and ui spells one.
package flagname

// A Flag is the name of a flag, without its dashes.
type Flag string

// String returns the flag as it is typed.
func (f Flag) String() string { return "--" + string(f) }

// With returns the flag and a value for it, as they are typed.
func (f Flag) With(value string) string { return f.String() + " " + value }

// The flags that are named outside the command's own package.
const (
	AcceptShort Flag = "accept-short"
	All         Flag = "all"
	Attr        Flag = "attr"
	Comments    Flag = "comments"
	Config      Flag = "config"
	Decimal     Flag = "decimal"
	Delimiter   Flag = "delimiter"
	Dtype       Flag = "dtype"
	Exclude     Flag = "exclude"
	ExpectShape Flag = "expect-shape"
	FilesFrom   Flag = "files-from"
	Finished    Flag = "finished"
	Flat        Flag = "flat"
	FromTars    Flag = "from-tars"
	GroupBy     Flag = "group-by"
	Include     Flag = "include"
	Layout      Flag = "layout"
	Level       Flag = "level"
	MinAge      Flag = "min-age"
	Missing     Flag = "missing"
	MissingOut  Flag = "missing-out"
	Ndmin       Flag = "ndmin"
	Null        Flag = "null"
	Output      Flag = "output"
	ParamNames  Flag = "param-names"
	Params      Flag = "params"
	PartSize    Flag = "part-size"
	Pattern     Flag = "pattern"
	Precision   Flag = "precision"
	Remove      Flag = "remove"
	Rename      Flag = "rename"
	Replace     Flag = "replace"
	Reread      Flag = "reread"
	Salvage     Flag = "salvage"
	Set         Flag = "set"
	SkipRows    Flag = "skip-rows"
	SplitRows   Flag = "split-rows"
	StoreOther  Flag = "store-other"
	Strict      Flag = "strict"
	Unset       Flag = "unset"
	Where       Flag = "where"
	Widths      Flag = "widths"
	Wrap        Flag = "wrap"
)
