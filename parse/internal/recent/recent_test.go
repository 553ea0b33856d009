package recent

import "testing"

func TestResetForgetsEvenWhenTheEpochWraps(t *testing.T) {
	var s Set
	s.Reset()
	if s.Repeats(0) || s.Repeats(7) || !s.Repeats(0) || !s.Repeats(7) {
		t.Fatal("keys are not new exactly once")
	}
	for range 1<<(64-KeyBits) - 1 {
		s.Reset()
	}
	if s.Repeats(0) || s.Repeats(7) {
		t.Error("a key has outlived Reset")
	}
}
