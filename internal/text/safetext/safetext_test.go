package safetext

import (
	"strings"
	"testing"
)

func TestEscapes(t *testing.T) {
	for _, c := range []struct{ text, line, cell, json string }{
		{`β "a"\`, `β "a"\`, `β "a"\`, `"β \"a\"\\"`},
		{"\x1b[2J\n\x7f", `\x1b[2J\n\x7f`, `\x1b[2J\n\x7f`, `"\u001b[2J\u000a\u007f"`},
		{"\u009b\u202e\xff", `\u009b\u202e\xff`, `\u009b\u202e\xff`, `"\u009b\u202e\udcff"`},
		{"\U000e0001", `\U000e0001`, `\U000e0001`, `"\udb40\udc01"`},
		{" =1+1", " =1+1", "' =1+1", `" =1+1"`},
		{"@x", "@x", "'@x", `"@x"`},
		{"", "", "", `""`},
	} {
		if line, cell, json := Line(c.text), Cell(c.text), string(AppendJSON(nil, c.text)); line != c.line || cell != c.cell || json != c.json {
			t.Errorf("%q: got %s | %s | %s", c.text, line, cell, json)
		}
	}
}

func TestTerminal(t *testing.T) {
	var b strings.Builder
	if _, err := Terminal(&b).Write([]byte("# \x1b[2J\xff\r\n1\t2\n")); err != nil || b.String() != `# \x1b[2J\xff`+"\r\n1\t2\n" {
		t.Errorf("got %q, %v", b.String(), err)
	}
}
