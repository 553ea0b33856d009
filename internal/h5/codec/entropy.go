package codec

// entropy estimates the entropy of a byte of data, in units of oneBit, from a
// sample. Half of it is enough to recognise plain noise.
func entropy(data []byte) int {
	const plainNoise = 7*oneBit + oneBit/2
	var counts [256]uint8
	sampled, bits := 0, 0
	var sum int32 // of nLogN over counts
	for _, size := range [...]int{entropySample / 2, entropySample} {
		sum += countSample(&counts, data, sampled, size)
		sampled = size
		bits = (int(nLogN[size]-sum) / size * oneBit) >> logShift
		if bits >= plainNoise {
			break
		}
	}
	return bits
}

// countSample counts the bytes from one place of the sample to another, and returns by how much that raises the sum of nLogN.
func countSample(counts *[256]uint8, data []byte, from, to int) (rise int32) {
	for i := from; i < to; i++ {
		b := data[scatter(i, len(data))]
		count := counts[b]
		rise += nLogNSteps[count]
		counts[b] = count + 1
	}
	return rise
}

var nLogNSteps = func() (steps [entropySample]int32) {
	for n := range steps {
		steps[n] = nLogN[n+1] - nLogN[n]
	}
	return steps
}()

const (
	entropySample = 256
	logShift      = 16
)

// nLogN[n] is n·G(n) in units of 2^-logShift. G stands in for log2 in
// Grassberger's estimator, which unlike the plain formula is nearly unbiased
// for a sample no larger than the alphabet:
// G(2k+2) = G(2k+3) = G(2k) + 2/(2k+1)/ln 2. Its constant term cancels.
var nLogN = func() (table [entropySample + 1]int32) {
	const twoOverLn2 = 189097
	var g int32
	for n := int32(1); n <= entropySample; n++ {
		if n%2 == 0 {
			g += twoOverLn2 / (n - 1)
		}
		table[n] = n * g
	}
	return table
}()
