package view

import (
	"fmt"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/testenv"
)

func TestSlicesAreThoseOfPython(t *testing.T) {
	const rows = 5
	bounds := []string{"", "0", "1", "4", "5", "9", "-1", "-3", "-9"}
	var texts []string
	var got strings.Builder
	for _, start := range bounds {
		for _, stop := range bounds {
			for _, step := range []string{"", ":", ":2", ":7"} {
				text := start + ":" + stop + step
				slice, err := ParseSlice(text)
				if err != nil {
					t.Fatal(text, err)
				}
				span := slice.Of(rows)
				picked := []any{text}
				for i := range span.Count {
					picked = append(picked, span.Row(i))
				}
				fmt.Fprintln(&got, picked...)
				texts = append(texts, text)
			}
		}
	}
	script := fmt.Sprintf(`for text in sys.argv[1:]: print(text, *eval(f"range(%d)[{text}]"))`, rows)
	if want := testenv.Python(t, ".", script, texts...); got.String() != want {
		t.Errorf("got\n%s\nwant\n%s", &got, want)
	}
	for _, text := range []string{"", "3", "a:", "1:2:3:4", "::0", "::-1", "99999999999999999999:"} {
		if _, err := ParseSlice(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
