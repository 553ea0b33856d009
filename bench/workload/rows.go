package workload

import "fmt"

// A row is one line of a table.
type row struct {
	index  int
	values [6]float64
}

// appendFields prints the numbers of a row without a line end.
func (s *sweep) appendFields(text []byte, r row) []byte {
	for c, v := range r.values {
		if c > 0 {
			text = append(text, s.separator...)
		}
		text = s.format(text, v)
	}
	return text
}

func (s *sweep) appendPlainRow(text []byte, r row) []byte {
	return append(s.appendFields(text, r), '\n')
}

func (s *sweep) appendCRRow(text []byte, r row) []byte {
	return append(s.appendFields(text, r), '\r')
}

// phase returns a word that is as unpredictable as the row's noise.
func (r row) phase() string {
	phases := [...]string{"solid", "liquid", "gas", "plasma"}
	return phases[uint(r.values[5]*1e6)%uint(len(phases))]
}

// appendRecord prints CSV with a line of names, and a seventh column of text.
func (s *sweep) appendRecord(text []byte, r row) []byte {
	if r.index == 0 {
		text = append(text, "time,x,y,wave,noise,energy,phase\n"...)
	}
	return fmt.Appendf(s.appendFields(text, r), ",%s\n", r.phase())
}

func (s *sweep) appendCommentedRow(text []byte, r row) []byte {
	return fmt.Appendf(s.appendFields(text, r), " # %s\n", r.phase())
}

// appendPairs prints three complex numbers, as C++ and Fortran do.
func (s *sweep) appendPairs(text []byte, r row) []byte {
	for c := 0; c < len(r.values); c += 2 {
		if c > 0 {
			text = append(text, s.separator...)
		}
		text = s.format(append(text, '('), r.values[c])
		text = s.format(append(text, ','), r.values[c+1])
		text = append(text, ')')
	}
	return append(text, '\n')
}

// appendFrameRow cuts the table into 16 frames, each under its count of rows and a title.
func (s *sweep) appendFrameRow(text []byte, r row) []byte {
	height := max(s.rows/16, 1)
	if r.index%height == 0 {
		text = fmt.Appendf(text, "%d\nPositions after step %d\n", min(height, s.rows-r.index), r.index)
	}
	return s.appendPlainRow(text, r)
}

// appendLogRow puts the table between lines of prose.
func (s *sweep) appendLogRow(text []byte, r row) []byte {
	if r.index == 0 {
		text = append(text, "Simulate, version 2 of March\nReading the input deck\nCreated 4000 atoms in a cubic box\n"...)
		text = append(text, "Setting up the run ...\nTime X Y Wave Noise Energy\n"...)
	}
	text = s.appendPlainRow(text, r)
	if r.index == s.rows-1 {
		text = append(text, "The loop took 12.5 seconds on 4 processors\nNeighbor lists were rebuilt 12 times\nAll done\n"...)
	}
	return text
}

// appendUnevenRow puts one to three blanks between the numbers, by no rule that a format could state.
func (s *sweep) appendUnevenRow(text []byte, r row) []byte {
	dice := uint(r.values[5] * 1e9)
	for c, v := range r.values {
		if c > 0 {
			text = append(text, "   "[dice%3:]...)
			dice /= 3
		}
		text = s.format(text, v)
	}
	return append(text, '\n')
}
