package detect

import (
	"cmp"
	"slices"

	"github.com/collecth5/collect-h5/parse/internal/lines"
	"github.com/collecth5/collect-h5/parse/internal/message"
	"github.com/collecth5/collect-h5/parse/internal/split"
)

const (
	// MaxNumericLines is how many lines of numbers may stand above or below a table.
	MaxNumericLines = 8

	// maxCountLines is how many of those above it may be neighbours of one width.
	maxCountLines = 4
)

// A headerJudge looks for rows among the lines above a table. If there are any,
// it moves the table's start up to them, so that they are not taken for header.
type headerJudge struct {
	*Detector
	table      *series
	laterStart int // see Table.LaterStart

	// A line like "mass 1 1.0" is a damaged row, unless the names are still to come.
	setting error
	// What is wrong with the latest line, which counts if the table follows it directly.
	damage error

	streak       streak
	numericLines int            // lines that hold nothing but numbers
	firstNumeric lines.Position // the first of them
	logLines     int            // the latest lines that have several values among their words
}

// A streak is the latest lines, if they are mostly numbers and have one width.
type streak struct {
	start    lines.Position
	lines    int
	width    int
	hasFloat bool
}

// judgeLines reads the lines down to the table. Moving the table's start up ends that.
func (j *headerJudge) judgeLines() error {
	for j.In.Offset < j.table.start.Offset {
		at := j.In.Position
		line, _ := j.In.Next()
		if j.Split.IsAside(line) {
			continue
		}
		j.damage = nil
		if err := j.judgeLine(line, at); err != nil {
			return err
		}
	}
	return cmp.Or(j.setting, j.damage)
}

// judgeLine judges a line by how it would fit the table.
func (j *headerJudge) judgeLine(line []byte, at lines.Position) error {
	s := j.Split
	if !j.splitLike(j.table, line) || isIndexHeading(s.Fields) {
		return j.judgeAlone(line, at, false)
	}
	c := s.Census()
	fits := j.table.admits(s.Fields)
	if c.Values() > 0 && fits {
		j.laterStart = j.table.start.Line
		j.table.start = at
		return nil
	}
	if f := s.DamagedField(j.table.roles, c); f != nil {
		return j.judgeDamaged(f, c)
	}
	mayBeNames := c.Words == len(s.Fields) && !c.Labels && !message.IsCrash(line)
	if mayBeNames {
		j.setting = nil
	}
	if c.Words == 0 && c.Values() > 0 {
		return j.restartAt(at)
	}
	doubtful := c.Values() > 0 && !c.Labels || j.table.hasText && fits && c.Words > 0
	return j.judgeAlone(line, at, doubtful)
}

// judgeDamaged judges a line that would be a row but for f.
func (j *headerJudge) judgeDamaged(f *split.Field, c split.Census) error {
	s := j.Split
	startsWithName := f == &s.Fields[0] && f.Class == split.Word && s.Line[f.Start] >= 'A'
	if !startsWithName || c.Values() == 0 {
		return j.refuseField(f)
	}
	if j.setting == nil {
		j.setting = j.refuseField(f)
	}
	j.Warnings.Add(message.NumericHeader, j.In.Line, s.Line)
	return nil
}

// judgeAlone judges a line that is no row of the table by what it holds. A
// doubtful line is much like such a row.
func (j *headerJudge) judgeAlone(line []byte, at lines.Position, doubtful bool) error {
	s := j.Split
	if j.table.hasText && slices.ContainsFunc(s.Fields, func(f split.Field) bool { return s.HasOpenQuote(&f) }) {
		j.damage = message.Refuse(j.In.Line, message.Quote(line)+split.OpenQuote).With(s.SkipRemedy(j.table.start.Line)...)
		if s.Census().Values() > 0 {
			return j.damage
		}
	}

	_, c := j.ChooseDialect(line)
	j.logLines++
	if c.Values() < 2 || !c.Floats {
		j.logLines = 0
	}
	isIndex := isIndexHeading(s.Fields)
	if c.MostlyValues() && !c.Labels && !isIndex {
		j.Warnings.Add(message.NumericHeader, j.In.Line, line)
		return j.judgeNumbers(at, c)
	}
	j.streak.lines = 0
	if doubtful || isIndex || j.logLines > MaxNumericLines || j.table.resemblesRecord(c, len(s.Fields)) {
		j.Warnings.Add(message.NumericHeader, j.In.Line, line)
	} else if message.IsCrash(line) {
		j.Warnings.Add(message.CrashHeader, j.In.Line, line)
	}
	return nil
}

// judgeNumbers judges a line that is mostly numbers. A few such lines are
// counts or settings; more of them are rows.
func (j *headerJudge) judgeNumbers(at lines.Position, c split.Census) error {
	width := len(j.Split.Fields)
	if j.streak.lines == 0 || width != j.streak.width {
		j.streak = streak{start: at, width: width}
	}
	j.streak.lines++
	j.streak.hasFloat = j.streak.hasFloat || c.Floats
	if c.Words > 0 {
		if j.streak.lines > MaxNumericLines || j.table.rows == 1 && !j.table.hasText {
			return j.restartAt(j.streak.start)
		}
		return nil
	}

	j.numericLines++
	if j.numericLines == 1 {
		j.firstNumeric = at
	}
	areCounts := j.streak.lines <= maxCountLines && (width == 1 || !j.streak.hasFloat && j.table.hasFloat)
	if j.streak.lines > 1 && !areCounts {
		return j.restartAt(j.streak.start)
	}
	if j.numericLines > MaxNumericLines || j.table.rows < max(j.numericLines, 2) {
		return j.restartAt(j.firstNumeric)
	}
	if f := j.Split.FirstFlaw(); f != nil {
		j.damage = j.refuseField(f)
	}
	return nil
}

// restartAt makes the line at start the table's first row, in its own dialect.
func (j *headerJudge) restartAt(start lines.Position) error {
	if j.setting != nil {
		return j.setting
	}
	j.damage = nil
	j.laterStart = j.table.start.Line
	j.In.Seek(start)
	line, _ := j.In.Next()
	j.begin(j.table, line, start)
	j.table.start = start
	return nil
}

// refuseField refuses the line just split because of f.
func (j *headerJudge) refuseField(f *split.Field) error {
	return j.Split.RefuseField(f, j.In.Line).With(j.Split.SkipRemedy(j.table.start.Line)...)
}
