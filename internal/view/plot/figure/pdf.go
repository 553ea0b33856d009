package figure

import (
	"strings"
	"unicode"

	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgpdf"
)

// pdfCanvas draws text beyond ASCII as outlines. vgpdf has only a one-byte
// encoding, in which β would come out as Î².
type pdfCanvas struct{ *vgpdf.Canvas }

func (c pdfCanvas) FillString(face font.Face, at vg.Point, s string) {
	if !strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII }) {
		c.Canvas.FillString(face, at, s)
		return
	}
	const em = fixed.Int26_6(1 << 16)
	scale := face.Font.Size / vg.Length(em)
	var buf sfnt.Buffer
	for _, r := range s {
		// A character that the font lacks gives glyph 0, the empty box.
		glyph, _ := face.Face.GlyphIndex(&buf, r)
		if outline, err := face.Face.LoadGlyph(&buf, glyph, em, nil); err == nil && len(outline) > 0 {
			c.Fill(glyphPath(outline, at, scale))
		}
		at.X += face.Width(string(r))
	}
}

func glyphPath(outline sfnt.Segments, origin vg.Point, scale vg.Length) vg.Path {
	var path vg.Path
	var last vg.Point
	for _, segment := range outline {
		var p [3]vg.Point
		for i, arg := range segment.Args {
			p[i] = origin.Add(vg.Point{X: vg.Length(arg.X), Y: -vg.Length(arg.Y)}.Scale(scale))
		}
		switch segment.Op {
		case sfnt.SegmentOpMoveTo:
			path.Move(p[0])
		case sfnt.SegmentOpLineTo:
			path.Line(p[0])
		case sfnt.SegmentOpQuadTo: // PDF has only cubic curves
			control := p[0].Scale(2)
			path.CubeTo(last.Add(control).Scale(1.0/3), p[1].Add(control).Scale(1.0/3), p[1])
		case sfnt.SegmentOpCubeTo:
			path.CubeTo(p[0], p[1], p[2])
		}
		last = path[len(path)-1].Pos
	}
	return path
}
