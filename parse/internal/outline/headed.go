package outline

// findHeaded reads the text as blocks that follow like lines, numbers aside.
func (t *text) findHeaded() reading {
	return t.findUnder(func(s *stretch) hash { return s.template })
}

// findHeadedLoosely reads the text as blocks that follow lines with the same first
// word. That is little to go by, so the blocks must be equally wide.
func (t *text) findHeadedLoosely() reading {
	r := t.findUnder(func(s *stretch) hash { return s.opening })
	for _, table := range r.tables {
		if !t.stretches[table.body].resembles(&t.stretches[r.tables[0].body]) {
			return reading{}
		}
	}
	return r
}

// findUnder takes for tables the stretches whose lines above have that key
// under which the most values stand.
func (t *text) findUnder(key func(*stretch) hash) (r reading) {
	votes := map[hash]int{}
	var best hash
	for i := range t.stretches {
		if !t.hasHeading(i) {
			continue
		}
		k := key(&t.stretches[i-1])
		votes[k] += t.stretches[i].values()
		if votes[k] > votes[best] {
			best = k
		}
	}
	for i := range t.stretches {
		followsTable := len(r.tables) > 0 && r.tables[len(r.tables)-1].body == i-1
		if t.hasHeading(i) && key(&t.stretches[i-1]) == best && !followsTable {
			r.tables = append(r.tables, table{heading: i - 1, body: i})
		}
	}
	if len(r.tables) > 0 && t.stretches[r.tables[0].heading].is(closing) {
		return t.findClosed()
	}
	if len(r.tables) < 2 {
		return reading{}
	}
	t.widenHeadings(r.tables)
	return r
}

// hasHeading reports whether stretch i could be a table, and the line above it
// a heading. A line of numbers heads only rows that are numbered or labelled:
// otherwise it may as well be the start of a row that wraps.
func (t *text) hasHeading(i int) bool {
	body := &t.stretches[i]
	if i == 0 || !body.is(tabular) {
		return false
	}
	above := &t.stretches[i-1]
	if above.isNumeric() {
		return above.rows == 1 && body.rows > 1 && body.is(indexed|hasWords)
	}
	isAboutAsWide := distance(above.width, body.width) <= 1
	isDamagedRow := above.is(numbersFirst) && (isAboutAsWide || above.is(garbled) || above.template == emptyHash) ||
		above.is(garbled) && body.is(hasWords) && isAboutAsWide
	return above.rows == 1 && !above.is(complaint) && !isDamagedRow
}

// widenHeadings adds to the headings the lines above them that the first has as well.
func (t *text) widenHeadings(tables []table) {
	first := tables[0].heading
	most := 0
	for i := 1; i < len(tables); i++ {
		h := tables[i].heading
		n := 0
		for n < first && h-n-1 > tables[i-1].body && t.stretches[h-n-1].form() == t.stretches[first-n-1].form() {
			n++
		}
		tables[i].heading -= n
		most = max(most, n)
	}
	tables[0].heading -= most
}

// findClosed reads the text as sets of rows with a closing mark after each but perhaps the last.
func (t *text) findClosed() (r reading) {
	for i := range t.stretches {
		isFirst := len(r.tables) == 0 && i+1 < len(t.stretches) && t.stretches[i+1].is(closing)
		isLater := len(r.tables) > 0 && t.stretches[i-1].is(closing)
		if t.stretches[i].is(tabular) && (isFirst || isLater) {
			r.tables = append(r.tables, table{heading: i, body: i})
		}
	}
	if len(r.tables) < 2 {
		return reading{}
	}
	return r
}

// findBracketed reads the text as matrices, each below a line that opens a bracket.
func (t *text) findBracketed() (r reading) {
	for i := range t.stretches {
		if t.stretches[i].is(opened) {
			r.tables = append(r.tables, table{heading: i - 1, body: i})
		}
	}
	return r
}

// findNamed reads the text as a log, whose tables each stand under a line of names.
func (t *text) findNamed() reading {
	r := reading{isLog: true}
	firstNames := map[hash]int{}
	hasLongTable := false
	for i := range t.stretches {
		if s := &t.stretches[i]; s.isLogTable() {
			firstNames[s.firstName]++
			hasLongTable = hasLongTable || s.rows > 1
		}
	}
	for i := range t.stretches {
		s := &t.stretches[i]
		// One row under names is mostly a list of settings.
		isTable := s.isLogTable() && (s.rows > 1 || firstNames[s.firstName] > 1 || !hasLongTable && s.width > 1)
		if (isTable || t.hasUnclearNames(i)) && !t.continuesLast(i, r.tables) {
			r.tables = append(r.tables, table{heading: i, body: i})
		}
	}
	return r
}

// isLogTable reports whether s has names, and is more than a summary drawn with bars.
func (s *stretch) isLogTable() bool {
	return s.is(named) && !s.is(ordinals) && (!s.is(hasWords) || s.rows > 2 && s.dialect.Separator != '|')
}

// hasUnclearNames reports whether stretch i is rows of numbers under a line that
// has words enough to name them, though it does not fall into one for each column.
// A title with blank lines around it will do as well.
func (t *text) hasUnclearNames(i int) bool {
	s := &t.stretches[i]
	if i == 0 || !s.isNumeric() || s.is(named|introduced) || s.rows <= MaxLooseRows {
		return false
	}
	above := &t.stretches[i-1]
	isSetOff := i > 1 && t.stretches[i-2].end.Line < above.start.Line && above.end.Line < s.start.Line
	return (above.width >= s.width || isSetOff) && !above.is(hasValues|complaint)
}

// continuesLast reports whether stretch i seems to be more rows of the last of
// tables, so that what stands above it is a message rather than names.
func (t *text) continuesLast(i int, tables []table) bool {
	if len(tables) == 0 {
		return false
	}
	body := tables[len(tables)-1].body
	s, last := &t.stretches[i], &t.stretches[body]
	switch {
	case !s.resembles(last):
		return false
	case !s.is(named):
		return t.stretches[i-1].template != t.stretches[max(body-1, 0)].template
	case s.firstName == last.firstName:
		return false
	}
	if s.is(surelyNamed) {
		return s.carriesOn(last) && s.start.Line == last.end.Line+1
	}
	return s.carriesOn(last) || s.start.Line-last.end.Line <= nearStretches
}
