package split

// SplitPlainly cuts line into s.Fields as it is written. Unlike [Splitter.Split]
// it leaves brackets, repeat counts and the parts of complex numbers alone.
func (s *Splitter) SplitPlainly(line []byte, d Dialect) { s.cut(line, d) }
