package vector

import (
	"fmt"
	"os"
	"regexp"
	"testing"
	"unsafe"
)

func TestGeneratorKnowsTheShape(t *testing.T) {
	generator, err := os.ReadFile("_asm/main.go")
	if err != nil {
		t.Fatal(err)
	}
	var s shape
	for name, offset := range map[string]uintptr{
		"Pattern":    unsafe.Offsetof(s.pattern),
		"LowDigits":  unsafe.Offsetof(s.lowDigits),
		"Tail":       unsafe.Offsetof(s.tail),
		"Tag":        unsafe.Offsetof(s.tag),
		"Divisor":    unsafe.Offsetof(s.divisor),
		"Union":      unsafe.Offsetof(s.union),
		"Gap":        unsafe.Offsetof(s.gap),
		"NextGap":    unsafe.Offsetof(s.nextGap),
		"Power":      unsafe.Offsetof(s.power),
		"Tolerances": unsafe.Offsetof(s.tolerance),
		"HighDigits": unsafe.Offsetof(s.highDigits),
	} {
		if !regexp.MustCompile(fmt.Sprintf(`shape%s += %d\n`, name, offset)).Match(generator) {
			t.Errorf("the generator must have shape%s = %d", name, offset)
		}
	}
}
