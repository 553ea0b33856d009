package display

import (
	"encoding/json"
	"io"
	"math"

	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/text/safetext"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// text is a string that reaches JSON whole, even if it is not UTF-8.
type text string

func (t text) MarshalJSON() ([]byte, error) { return safetext.AppendJSON(nil, string(t)), nil }

type jsonMessage struct {
	Path   text `json:"path"`
	Member text `json:"member,omitempty"`
	Line   int  `json:"line"`
	Reason text `json:"reason"`
}

type jsonRow struct {
	Path   text           `json:"path"`
	Line   int            `json:"line"`
	Number int            `json:"number"`
	Text   text           `json:"text"`
	Params map[string]any `json:"parameters"`
	Lacks  []string       `json:"lacks,omitempty"`
}

// jsonReport is an interface to scripts: keys may be added, but never changed.
type jsonReport struct {
	Output         text          `json:"output"`
	Written        []text        `json:"written"`
	Collected      int           `json:"collected"`
	Replaced       int           `json:"replaced"`
	AlreadyPresent int           `json:"already_present"`
	Deleted        int           `json:"deleted"`
	Gone           int           `json:"gone"`
	TooYoung       int           `json:"too_young"`
	Unread         int           `json:"unread"`
	BytesIn        int64         `json:"bytes_in"`
	BytesOut       int64         `json:"bytes_out"`
	SpaceNeeded    int64         `json:"space_needed"`
	OtherFiles     int           `json:"other_files"`
	FoldersRemoved int           `json:"folders_removed"`
	HeldRuns       []text        `json:"held_runs"`
	Kinds          []jsonKind    `json:"kinds"`
	DryRun         bool          `json:"dry_run"`
	Stopped        bool          `json:"stopped"`
	Rounded        text          `json:"rounded,omitempty"`
	Changed        *int          `json:"changed,omitempty"`
	Removed        *int          `json:"removed,omitempty"`
	Refused        []jsonMessage `json:"refused"`
	Warnings       []jsonMessage `json:"warnings"`
	Missing        []jsonRow     `json:"missing"`
	Error          text          `json:"error,omitempty"`
}

// JSON writes the outcome of a job as one object. failure may be nil.
func JSON(out io.Writer, r *report.Report, w Wording, failure error) error {
	j := jsonReport{
		Output: text(w.Output), Written: []text{}, Missing: []jsonRow{}, DryRun: w.DryRun, Stopped: r.Stopped,
		Collected: r.Collected, Replaced: r.Replaced, AlreadyPresent: r.AlreadyPresent,
		Deleted: r.Deleted, Gone: r.Gone, TooYoung: r.Young, Unread: r.Unread,
		Rounded: text(r.Rounding), BytesIn: r.Bytes, SpaceNeeded: r.SpaceNeeded(), Refused: jsonMessages(r.Refused), Warnings: jsonMessages(r.Warnings),
		OtherFiles: r.OthersCollected, FoldersRemoved: r.FoldersRemoved, HeldRuns: []text{}, Kinds: jsonKinds(r.Kinds),
	}
	for _, path := range r.HeldRuns {
		j.HeldRuns = append(j.HeldRuns, text(path))
	}
	for _, f := range r.Files {
		j.Written = append(j.Written, text(f.Path))
		j.BytesOut += f.Size
	}
	for _, row := range r.Missing {
		values := map[string]any{}
		for _, a := range row.Params {
			values[a.Name] = jsonValue(a.Value)
		}
		j.Missing = append(j.Missing, jsonRow{text(row.File), row.Line, row.Number, text(row.Text), values, row.Lacks})
	}
	if r.Edit != nil {
		j.Changed, j.Removed = new(r.Edit.Total()), new(0)
		if r.Edit.Removes {
			j.Changed, j.Removed = j.Removed, j.Changed
		}
	}
	if failure != nil {
		j.Error = text(failure.Error())
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(j)
}

func jsonMessages(messages []report.Message) []jsonMessage {
	list := make([]jsonMessage, len(messages))
	for i, m := range messages {
		list[i] = jsonMessage{text(m.Path), text(m.Member), m.Line, text(m.Reason)}
	}
	return list
}

// jsonValue spells out the numbers that JSON lacks.
func jsonValue(value any) any {
	if f, isFloat := value.(float64); isFloat && (math.IsNaN(f) || math.IsInf(f, 0)) {
		return attr.Format(f)
	}
	return value
}

// jsonKind has each range as its least and its greatest value. That of a parameter is null if a value is text.
type jsonKind struct {
	Name    text             `json:"kind"`
	Count   int              `json:"count"`
	IsTable bool             `json:"tables"`
	Rows    []int            `json:"rows,omitempty"`
	Columns []int            `json:"columns,omitempty"`
	Params  map[string][]any `json:"parameters,omitempty"`
}

func jsonKinds(kinds []report.Kind) []jsonKind {
	list := make([]jsonKind, len(kinds))
	for i, k := range kinds {
		j := jsonKind{Name: text(k.Name), Count: k.Count, IsTable: k.IsTable, Params: map[string][]any{}}
		if k.IsTable {
			j.Rows = []int{k.Smallest.Rows, k.Largest.Rows}
			j.Columns = []int{k.Smallest.Cols, k.Largest.Cols}
		}
		for _, p := range k.Params.All {
			var values []any
			if !p.HasText() {
				values = []any{jsonValue(p.Min), jsonValue(p.Max)}
			}
			j.Params[p.Name] = values
		}
		list[i] = j
	}
	return list
}
