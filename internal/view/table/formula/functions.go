package formula

import "math"

// An operation fills out from the same places of its arguments, which are as long.
type operation func(out []float64, args [maxArgs][]float64)

const maxArgs = 3

// A signature is the name of a function or an operator, and its count of arguments.
type signature struct {
	name string
	args int
}

// operations behave as numpy's do. A comparison gives 1 or 0.
var operations = map[signature]operation{
	{"+", 1}: unary(func(x float64) float64 { return x }),
	{"-", 1}: unary(func(x float64) float64 { return -x }),
	{"+", 2}: add,
	{"-", 2}: subtract,
	{"*", 2}: multiply,
	{"/", 2}: divide,
	{"%", 2}: binary(modulo),
	{"^", 2}: binary(math.Pow),

	{"==", 2}:  comparison(func(x, y float64) bool { return x == y }),
	{"!=", 2}:  comparison(func(x, y float64) bool { return x != y }),
	{"<", 2}:   comparison(func(x, y float64) bool { return x < y }),
	{"<=", 2}:  comparison(func(x, y float64) bool { return x <= y }),
	{">", 2}:   comparison(func(x, y float64) bool { return x > y }),
	{">=", 2}:  comparison(func(x, y float64) bool { return x >= y }),
	{"and", 2}: comparison(func(x, y float64) bool { return x != 0 && y != 0 }),
	{"or", 2}:  comparison(func(x, y float64) bool { return x != 0 || y != 0 }),
	{"not", 1}: unary(func(x float64) float64 { return oneIf(x == 0) }),

	{"where", 3}: choose,
	{"isnan", 1}: unary(func(x float64) float64 { return oneIf(math.IsNaN(x)) }),
	{"min", 2}:   binary(func(x, y float64) float64 { return min(x, y) }),
	{"max", 2}:   binary(func(x, y float64) float64 { return max(x, y) }),

	{"abs", 1}:   absolute,
	{"sign", 1}:  unary(sign),
	{"floor", 1}: unary(math.Floor),
	{"ceil", 1}:  unary(math.Ceil),
	{"round", 1}: unary(math.RoundToEven),
	{"sqrt", 1}:  unary(math.Sqrt),
	{"cbrt", 1}:  unary(math.Cbrt),
	{"hypot", 2}: binary(math.Hypot),
	{"exp", 1}:   unary(math.Exp),
	{"expm1", 1}: unary(math.Expm1),
	{"log", 1}:   unary(math.Log),
	{"log1p", 1}: unary(math.Log1p),
	{"log2", 1}:  unary(math.Log2),
	{"log10", 1}: unary(math.Log10),
	{"sin", 1}:   unary(math.Sin),
	{"cos", 1}:   unary(math.Cos),
	{"tan", 1}:   unary(math.Tan),
	{"asin", 1}:  unary(math.Asin),
	{"acos", 1}:  unary(math.Acos),
	{"atan", 1}:  unary(math.Atan),
	{"atan2", 2}: binary(math.Atan2),
	{"sinh", 1}:  unary(math.Sinh),
	{"cosh", 1}:  unary(math.Cosh),
	{"tanh", 1}:  unary(math.Tanh),
	{"asinh", 1}: unary(math.Asinh),
	{"acosh", 1}: unary(math.Acosh),
	{"atanh", 1}: unary(math.Atanh),
	{"erf", 1}:   unary(math.Erf),
}

// synonyms are other spellings of those names.
var synonyms = map[string]string{
	"**": "^", "pow": "^", "&&": "and", "||": "or", "!": "not", "ln": "log",
	"arcsin": "asin", "arccos": "acos", "arctan": "atan", "arctan2": "atan2",
}

// constants lack e, which would stand in for a mistyped column of energies.
var constants = map[string]float64{"pi": math.Pi, "nan": math.NaN(), "inf": math.Inf(1)}

// IsConstant reports whether a name has a value even if the runs know nothing of it.
func IsConstant(name string) bool {
	_, is := constants[name]
	return is
}

func unary(f func(float64) float64) operation {
	return func(out []float64, args [maxArgs][]float64) {
		for i, x := range args[0] {
			out[i] = f(x)
		}
	}
}

func binary(f func(x, y float64) float64) operation {
	return func(out []float64, args [maxArgs][]float64) {
		for i, x := range args[0] {
			out[i] = f(x, args[1][i])
		}
	}
}

func comparison(holds func(x, y float64) bool) operation {
	return binary(func(x, y float64) float64 { return oneIf(holds(x, y)) })
}

func oneIf(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func sign(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return x
	}
	return math.Copysign(1, x)
}

// modulo has the sign of the divisor.
func modulo(x, divisor float64) float64 {
	rest := math.Mod(x, divisor)
	if rest != 0 && (rest < 0) != (divisor < 0) {
		return rest + divisor
	}
	return rest
}

func choose(out []float64, args [maxArgs][]float64) {
	for i, condition := range args[0] {
		if condition != 0 {
			out[i] = args[1][i]
		} else {
			out[i] = args[2][i]
		}
	}
}

// The cheapest operations have loops of their own, since a call for each value would
// cost several times as much as they do.

func add(out []float64, args [maxArgs][]float64) {
	x, y := args[0][:len(out)], args[1][:len(out)]
	for i := range out {
		out[i] = x[i] + y[i]
	}
}

func subtract(out []float64, args [maxArgs][]float64) {
	x, y := args[0][:len(out)], args[1][:len(out)]
	for i := range out {
		out[i] = x[i] - y[i]
	}
}

func multiply(out []float64, args [maxArgs][]float64) {
	x, y := args[0][:len(out)], args[1][:len(out)]
	for i := range out {
		out[i] = x[i] * y[i]
	}
}

func divide(out []float64, args [maxArgs][]float64) {
	x, y := args[0][:len(out)], args[1][:len(out)]
	for i := range out {
		out[i] = x[i] / y[i]
	}
}

func absolute(out []float64, args [maxArgs][]float64) {
	for i, x := range args[0][:len(out)] {
		out[i] = math.Abs(x)
	}
}
