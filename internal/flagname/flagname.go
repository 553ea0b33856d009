// Package flagname spells the flags that messages name. The command takes its
// flags' names from here too, so no message can name a flag that does not exist.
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
	Align       Flag = "align"
	All         Flag = "all"
	Attr        Flag = "attr"
	Blocks      Flag = "blocks"
	By          Flag = "by"
	ColorBy     Flag = "color-by"
	Comments    Flag = "comments"
	Compute     Flag = "compute"
	Config      Flag = "config"
	Decimal     Flag = "decimal"
	Delete      Flag = "delete"
	Delimiter   Flag = "delimiter"
	DryRun      Flag = "dry-run"
	Dtype       Flag = "dtype"
	Exclude     Flag = "exclude"
	ExpectShape Flag = "expect-shape"
	FilesFrom   Flag = "files-from"
	Finished    Flag = "finished"
	Flat        Flag = "flat"
	FromTars    Flag = "from-tars"
	GroupBy     Flag = "group-by"
	Include     Flag = "include"
	Keep        Flag = "keep"
	Layout      Flag = "layout"
	Level       Flag = "level"
	MinAge      Flag = "min-age"
	Missing     Flag = "missing"
	MissingOut  Flag = "missing-out"
	Ndmin       Flag = "ndmin"
	Null        Flag = "null"
	Output      Flag = "output"
	Over        Flag = "over"
	ParamNames  Flag = "param-names"
	Params      Flag = "params"
	PartSize    Flag = "part-size"
	Pattern     Flag = "pattern"
	PerRun      Flag = "per-run"
	Precision   Flag = "precision"
	Remove      Flag = "remove"
	Rename      Flag = "rename"
	Replace     Flag = "replace"
	Reread      Flag = "reread"
	Rows        Flag = "rows"
	Salvage     Flag = "salvage"
	Set         Flag = "set"
	Shard       Flag = "shard"
	SkipRows    Flag = "skip-rows"
	SplitRows   Flag = "split-rows"
	StoreOther  Flag = "store-other"
	Strict      Flag = "strict"
	Thorough    Flag = "thorough"
	Unset       Flag = "unset"
	Where       Flag = "where"
	Widths      Flag = "widths"
	Wrap        Flag = "wrap"
	Yes         Flag = "yes"
)
