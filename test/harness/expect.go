package harness

import (
	"fmt"
	"strings"
	"testing"
)

// Check ends the test on an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// ExpectSame ends the test unless both print the same, but for blanks at either end.
func ExpectSame[T any](t testing.TB, got, want T) {
	t.Helper()
	if g, w := strings.TrimSpace(fmt.Sprint(got)), strings.TrimSpace(fmt.Sprint(want)); g != w {
		t.Fatalf("got\n%s\nwant\n%s", g, w)
	}
}

// ExpectText fails the test unless the texts are equal byte for byte.
func ExpectText(t testing.TB, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%.2000s\nwant\n%.2000s", got, want)
	}
}

// InBothLayouts runs test with --layout=tree, and then with --layout=stack.
func InBothLayouts(t *testing.T, test func(t *testing.T, layout string)) {
	for _, layout := range []string{"tree", "stack"} {
		t.Run(layout, func(t *testing.T) { test(t, "--layout="+layout) })
	}
}
