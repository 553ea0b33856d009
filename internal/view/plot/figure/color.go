package figure

import "image/color"

// Okabe and Ito's colours, which colour-blind readers can tell apart, less their yellow.
var palette = []color.NRGBA{
	{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
	{230, 159, 0, 255}, {86, 180, 233, 255}, {0, 0, 0, 255}, {140, 140, 140, 255},
}

var grey = color.NRGBA{190, 190, 190, 255}

// rampStops are the corners of a ramp from dark to light.
var rampStops = []color.NRGBA{
	{60, 15, 95, 255}, {50, 90, 150, 255}, {25, 150, 140, 255}, {110, 195, 80, 255}, {235, 190, 20, 255},
}

// colors returns n colours: distinct ones if there are enough, or else a ramp.
func colors(n int) []color.NRGBA {
	if n <= len(palette) {
		return palette[:n]
	}
	ramp := make([]color.NRGBA, n)
	for i := range ramp {
		place := float64(i) / float64(n-1) * float64(len(rampStops)-1)
		before := min(int(place), len(rampStops)-2)
		ramp[i] = blend(rampStops[before], rampStops[before+1], place-float64(before))
	}
	return ramp
}

// blend returns the colour that lies some fraction of the way from a to b.
func blend(a, b color.NRGBA, fraction float64) color.NRGBA {
	between := func(from, to uint8) uint8 { return uint8(float64(from) + fraction*(float64(to)-float64(from))) }
	return color.NRGBA{between(a.R, b.R), between(a.G, b.G), between(a.B, b.B), 255}
}
