package schema

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/collecth5/collect-h5/internal/h5"
	"github.com/collecth5/collect-h5/internal/params"
	"github.com/collecth5/collect-h5/internal/sys/parallel"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Source is the bookkeeping of an entry, which is stored as the attribute
// source_info. That is one string because every attribute costs time, and is
// made of words because people read it in h5dump. The checksums are xxh3-64.
type Source struct {
	Values uint64 // of the stored values, row by row
	Text   uint64 // of filename, header, footer, notes and column names

	// The file that it came from. All are zero for a matrix from a Go program.
	Size     int64
	Modified int64 // nanoseconds since 1970
	Sum      uint64
	Mode     uint32 // as in stat(2); 0 unless it is to be restored
	Format   string // see parse.Table
	// Inode is equal for the hard links of one file, and 0 unless it had several that are to be restored.
	Inode uint64
	// Inside is set in the Bytes of a compressed file whose tables are stored too. It is their Sum.
	Inside uint64

	Exact     bool // printing it back, with its Difference, is known to give the file
	Rounded   bool // the user asked for a type or precision that loses the file's digits
	Gunzipped bool // Size and Sum are of the text inside a compressed file
	Piece     bool // it is one of several tables that were cut from the file
	Unchecked bool // it was salvaged from a bundle that was cut short
	Link      bool // the Bytes are the target of a link
	Folder    bool // the entry is empty, and stands for the folder that it is in; see FolderMark

	Block Block // zero unless the file holds several tables, each with a header of its own

	// ParamSums has a short checksum for each parameter that was text when it was stored.
	ParamSums []uint32
	// hasParamSums means that its writer made those, which the first release did not.
	hasParamSums bool
	// Garbled means that the stored words, or the Difference, do not match their checksum.
	Garbled bool
}

// Block is the part of a file that one of its several tables stands for.
type Block struct {
	Size int64
	Sum  uint64
	// FileRows is the rows of all the file's tables in the last of them, and 0 in the others.
	FileRows int
}

// IsBlock reports whether the entry is a Piece that prints back by itself, as its Block.
func (s *Source) IsBlock() bool { return s.Block.Size > 0 }

// HasFile reports whether the entry is known to come from a file. s may be nil.
func (s *Source) HasFile() bool { return s != nil && (s.Size != 0 || s.Modified != 0 || s.Mode != 0) }

// SameFile reports whether both come from files with the same bytes.
func (s *Source) SameFile(other *Source) bool { return s.Size == other.Size && s.Sum == other.Sum }

// flag is a word of source_info that stands for a field of Source.
type flag struct {
	word  string
	field *bool
}

func (s *Source) flags() [7]flag {
	return [...]flag{
		{"link", &s.Link}, {"folder", &s.Folder}, {"gunzipped", &s.Gunzipped}, {"piece", &s.Piece},
		{"unchecked", &s.Unchecked}, {"exact", &s.Exact}, {"rounded", &s.Rounded},
	}
}

// TextSum is Source.Text. Strings lie in a part of an HDF5 file that has no checksum of its own.
func (e *Entry) TextSum() uint64 {
	texts := []string{e.Filename, e.Header, e.Footer, formatNotes(e.Notes), strings.Join(e.Columns, "\n")}
	return xxh3.HashString(strings.Join(texts, "\x00"))
}

// restSum is the word rest= of source_info, which covers the words after it and the Difference.
func (e *Entry) restSum(words []byte) uint64 {
	return uint64(uint32(xxh3.HashSeed(words, xxh3.HashString(e.Difference))))
}

// bundleSum is the word in= of source_info. It is short, since every table of a bundle has it.
func (e *Entry) bundleSum() uint64 { return uint64(uint16(xxh3.HashString(e.Bundle))) }

// AppendParamSums appends a checksum for each value that is text. Names are
// left out, since a cube changes some, and so are numbers, which HDF5 protects.
func AppendParamSums(sums []uint32, params []attr.Attr) []uint32 {
	for _, a := range params {
		if text, _ := a.Value.(string); text != "" {
			sums = append(sums, uint32(xxh3.HashString(text)))
		}
	}
	return sums
}

// ParamsChanged reports whether a parameter that was stored as text has another value, or is gone.
func (e *Entry) ParamsChanged() bool {
	return e.Source != nil && len(e.unchangedParamSums()) < len(e.Source.ParamSums)
}

// unchangedParamSums returns those of the stored checksums that a parameter still has.
func (e *Entry) unchangedParamSums() (sums []uint32) {
	if len(e.Source.ParamSums) == 0 {
		return nil
	}
	now := AppendParamSums(nil, e.Params)
	for _, sum := range e.Source.ParamSums {
		if i := slices.Index(now, sum); i >= 0 {
			now = slices.Delete(now, i, i+1) // Two parameters may have had one value.
			sums = append(sums, sum)
		}
	}
	return sums
}

// WidenedNumbers returns those parameters of a layer that were numbers until
// another run made its cube's variable one of strings.
func (e *Entry) WidenedNumbers() (numbers []attr.Attr) {
	if !e.InCube() || e.Source == nil || !e.Source.hasParamSums {
		return nil
	}
	for _, a := range e.Params {
		text, _ := a.Value.(string)
		number := params.Parse(text)
		wasText := slices.Contains(e.Source.ParamSums, uint32(xxh3.HashString(text)))
		if params.IsNumber(number) && CubeText(number) == text && !wasText {
			numbers = append(numbers, attr.Attr{Name: a.Name, Value: number})
		}
	}
	return numbers
}

// words builds source_info.
type words []byte

func (w *words) add(word string) {
	*w = append(*w, ' ')
	*w = append(*w, word...)
}

func (w *words) addHex(key string, n uint64) {
	w.add(key)
	*w = strconv.AppendUint(*w, n, 16)
}

func (w *words) addDecimal(key string, n int64) {
	w.add(key)
	*w = strconv.AppendInt(*w, n, 10)
}

// FormatInfo returns the attribute source_info.
func (e *Entry) FormatInfo() string {
	s := e.Source
	room := infoRooms.Get()
	defer infoRooms.Put(room)
	rest := words(room[:0])
	if s.HasFile() {
		rest.addDecimal("size=", s.Size)
		rest.addDecimal("mtime=", s.Modified)
		rest.addHex("xxh3=", s.Sum)
	}
	if s.Mode != 0 {
		rest.add("mode=" + strconv.FormatUint(uint64(s.Mode), 8))
	}
	if s.Inode != 0 {
		rest.addHex("inode=", s.Inode)
	}
	if s.Inside != 0 {
		rest.addHex("inside=", s.Inside)
	}
	if s.IsBlock() {
		rest.addDecimal("block-size=", s.Block.Size)
		rest.addHex("block-xxh3=", s.Block.Sum)
	}
	if s.Block.FileRows > 0 {
		rest.addDecimal("file-rows=", int64(s.Block.FileRows))
	}
	if e.Bundle != "" {
		rest.addHex("in=", e.bundleSum())
	}
	for _, sum := range s.ParamSums {
		rest.addHex("param=", uint64(sum))
	}
	if e.isRow() {
		rest.add("row")
	}
	if e.Kind == Bytes {
		rest.add("bytes")
	}
	for _, f := range s.flags() {
		if *f.field {
			rest.add(f.word)
		}
	}
	if s.Format != "" {
		rest.add("format=")
		rest = append(rest, s.Format...)
	}

	// The checksums come first in the string, but are built in the spare room behind the rest.
	sums := rest[len(rest):]
	sums.addHex("values=", s.Values)
	sums.addHex("text=", s.Text)
	sums.addHex("rest=", e.restSum(rest))
	return string(append(sums[1:], rest...))
}

// infoRooms are large enough for nearly any source_info to be built in.
var infoRooms parallel.Pool[[1024]byte]

// parseInfo is the opposite of FormatInfo. It passes over words that it does not know, which later versions may add.
func (e *Entry) parseInfo(info string) error {
	e.Source = &Source{}
	known, format, _ := strings.Cut(info, " format=")
	e.Source.Format = format
	sums, end := 0, -1
	for word := range strings.SplitSeq(known, " ") {
		end += 1 + len(word)
		key, value, _ := strings.Cut(word, "=")
		if err := e.parseWord(key, value, info[end:]); err != nil {
			return fmt.Errorf("its %s holds %q", AttrInfo, word)
		}
		if key == "values" || key == "text" {
			sums++
			e.Source.Garbled = e.Source.Garbled || hasCapital(value)
		}
	}
	if sums != 2 {
		return fmt.Errorf("its %s lacks a checksum", AttrInfo)
	}
	return nil
}

// parseWord takes one word of source_info, which rest follows.
func (e *Entry) parseWord(key, value, rest string) (err error) {
	s := e.Source
	var sum uint64
	switch key {
	case "values":
		s.Values, err = parseSum(value)
	case "text":
		s.Text, err = parseSum(value)
	case "rest":
		sum, err = strconv.ParseUint(value, 16, 32)
		s.hasParamSums = true
		s.Garbled = s.Garbled || sum != e.restSum([]byte(rest)) || hasCapital(value)
	case "in":
		sum, err = strconv.ParseUint(value, 16, 16)
		s.Garbled = s.Garbled || sum != e.bundleSum()
	case "param":
		sum, err = strconv.ParseUint(value, 16, 32)
		s.ParamSums = append(s.ParamSums, uint32(sum))
	case "xxh3":
		s.Sum, err = parseSum(value)
	case "size":
		s.Size, err = strconv.ParseInt(value, 10, 64)
	case "mtime":
		s.Modified, err = strconv.ParseInt(value, 10, 64)
	case "mode":
		sum, err = strconv.ParseUint(value, 8, 32)
		s.Mode = uint32(sum)
	case "inode":
		s.Inode, err = parseSum(value)
	case "inside":
		s.Inside, err = parseSum(value)
	case "block-size":
		s.Block.Size, err = strconv.ParseInt(value, 10, 64)
	case "block-xxh3":
		s.Block.Sum, err = parseSum(value)
	case "file-rows":
		s.Block.FileRows, err = strconv.Atoi(value)
	case "row":
		if len(e.Shape) == 1 && !e.Type.IsRow() {
			e.Rows, e.Cols = 1, e.Shape[0]
		}
	case "bytes":
		e.Kind = Bytes
	default:
		isKnown := false
		for _, f := range s.flags() {
			*f.field = *f.field || f.word == key
			isKnown = isKnown || f.word == key
		}
		// Words of later versions come after rest=, so this is what is left of that.
		s.Garbled = s.Garbled || !isKnown && !s.hasParamSums
	}
	return err
}

// hasCapital reports whether hexadecimal digits have a capital letter, which one
// flipped bit makes of a small one without changing their value.
func hasCapital(digits string) bool {
	const smallBit = 0x20 // The digits 0 to 9 have it too.
	all := byte(smallBit)
	for i := range len(digits) {
		all &= digits[i]
	}
	return all == 0
}

// parseSum is strconv.ParseUint in base 16, whose branches guess wrong on every other digit of a checksum.
func parseSum(digits string) (uint64, error) {
	var sum [8]byte
	if len(digits) != 2*len(sum) {
		return strconv.ParseUint(digits, 16, 64)
	}
	_, err := hex.Decode(sum[:], []byte(digits))
	return binary.BigEndian.Uint64(sum[:]), err
}

// The ways in which an entry can differ from its checksums.
var (
	ErrValues = h5.Damagef("its values do not match their checksum")
	errText   = h5.Damagef("its filename, header, footer, comments or column names do not match their checksum")
	ErrInfo   = h5.Damagef("its %s, %s or %s does not match its checksum", AttrBundle, AttrInfo, AttrDifference)
)

// CheckText fails if the text around the values is not what was stored.
func (e *Entry) CheckText() error {
	switch {
	case e.Source == nil:
		return nil
	case e.TextSum() != e.Source.Text:
		return errText
	case e.Source.Garbled:
		return ErrInfo
	}
	return nil
}
