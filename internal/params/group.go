package params

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Group returns the groups that --group-by puts a run under: "L=6/T=0.5".
func Group(params []attr.Attr, keys []string) (string, error) {
	var b strings.Builder
	for i, key := range keys {
		v := Lookup(params, key)
		if v == nil {
			return "", fmt.Errorf("has no parameter %q for %v (%s); %v, %v or %v can name it",
				key, flagname.GroupBy, whatItHas(params), flagname.Pattern, flagname.Params, flagname.Config)
		}
		if i > 0 {
			b.WriteByte('/')
		}
		escape(&b, key)
		b.WriteByte('=')
		escape(&b, spelling(v))
	}
	return b.String(), nil
}

func whatItHas(params []attr.Attr) string {
	if len(params) == 0 {
		return "it has none"
	}
	names := make([]string, len(params))
	for i, p := range params {
		names[i] = p.Name
	}
	return "it has " + strings.Join(names, ", ")
}

// escape percent-encodes what would split a name or not print.
func escape(b *strings.Builder, s string) {
	for s != "" {
		c, size := utf8.DecodeRuneInString(s)
		if c == '/' || c == '%' || c == utf8.RuneError || !unicode.IsPrint(c) {
			for i := range size {
				fmt.Fprintf(b, "%%%02X", s[i])
			}
		} else {
			b.WriteString(s[:size])
		}
		s = s[size:]
	}
}
