package params

import (
	"github.com/collecth5/collect-h5/internal/params/document"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// Flatten returns the values of a JSON, YAML or other [document], each typed as a
// parameter would be. Nested keys are joined by dots, and a list is text.
func Flatten(name string, text []byte) ([]attr.Attr, error) {
	contents, err := document.Read(name, text)
	values := make([]attr.Attr, len(contents.Values))
	for i, v := range contents.Values {
		values[i] = attr.Attr{Name: v.Key, Value: v.Text}
		if !v.IsText {
			values[i].Value = Parse(v.Text)
		}
	}
	return values, err
}
