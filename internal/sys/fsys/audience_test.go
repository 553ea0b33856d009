package fsys

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestRightsWithinAnAudience(t *testing.T) {
	const ours, theirs, folder = 100, 200, unix.S_IFDIR
	for _, c := range []struct {
		sources      []Info
		before, want uint32
	}{
		{nil, 0o664, 0o664},
		{[]Info{{Mode: 0o644, GID: theirs}, {Mode: 0o444}, {Mode: folder | 0o755}}, 0o664, 0o664},
		{[]Info{{Mode: 0o644}}, 0o600, 0o600},
		{[]Info{{Mode: 0o644}, {Mode: 0o600}, {Mode: 0o640, GID: ours}}, 0o666, 0o600},
		{[]Info{{Mode: 0o400}}, 0o644, 0o600},
		{[]Info{{Mode: 0o644, GID: theirs}, {Mode: 0o640, GID: ours}, {Mode: folder | 0o750, GID: ours}}, 0o664, 0o660},
		{[]Info{{Mode: 0o640, GID: theirs}}, 0o644, 0o600},
		{[]Info{{Mode: 0o640, GID: ours}, {Mode: 0o640, GID: theirs}, {Mode: 0o640, GID: ours}}, 0o644, 0o600},
		{[]Info{{Mode: 0o604, GID: theirs}}, 0o644, 0o600},
		{[]Info{{Mode: folder | 0o744}}, 0o644, 0o600},
		{[]Info{{Mode: folder | 0o751, GID: ours}}, 0o644, 0o640},
	} {
		var audience Audience
		for _, info := range c.sources {
			audience = audience.And(AudienceOf("", info))
		}
		if got := (Rights{mode: c.before, group: ours}).Within(audience).Mode(); got != c.want {
			t.Errorf("%+v: %o became %o, want %o", c.sources, c.before, got, c.want)
		}
	}
}
