package textformat

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Stored files hold such lines, so this test must keep passing as it is.
func TestSyntax(t *testing.T) {
	const line = `crlf utf16le decimal-comma sep=";" >15%.7e,D,x3,0P,no-letter 2*" ;"_1<8=12%06d,plus,nan="",-inf="\u00e9 \"" "\t"%s _2$`
	want := &Format{Flags: CRLF | UTF16LE | DecimalComma, Separator: ';', End: Gap{Min: 2}}
	want.Add(Gap{Right: 15}, Value{Verb: Exponent, Digits: 7, Letter: 'D', ExpDigits: 3, Options: Scale0 | NoLetter})
	for range 2 {
		want.Add(Gap{Text: " ;", Min: 1, Left: 8, Both: 12},
			Value{Verb: Integer, Width: 6, Options: Plus, Words: [4]Word{NaN: {"", true}, NegInf: {`é "`, true}}})
	}
	want.Add(Gap{Text: "\t", Min: 1}, Value{Verb: String})

	if got := string(want.Append(nil)); got != line {
		t.Errorf("got  %s\nwant %s", got, line)
	}
	got, err := Parse(line, 4)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestParseRefusesDamage(t *testing.T) {
	for _, line := range []string{
		"", "%d %d", "2*", "%", "%q", "%d,", "%d,new", "%d,nan", `%d,nan="`, "%d  ", "%.99999999f", ">99999999999999999999%d",
		`sep="ab" %d`, "%dx", "1%d", "new %d",
	} {
		if f, err := Parse(line, 1); err == nil {
			t.Errorf("%q is read as %+v", line, f)
		}
	}
	if _, err := Parse("1000*>1000000%d", 1000); err == nil {
		t.Error("rows of a gigabyte are accepted")
	}
}
