package catalog

import (
	"math/big"
	"strconv"
	"strings"
)

// Hive's decimals have at most 38 digits. These bounds leave room to spare, and keep the text short.
const maxDecimalBytes, maxDecimalScale = 32, 76

// Decimal is a bound of a decimal column, as Hive and Glue keep it.
type Decimal struct {
	// Unscaled is as Java's BigInteger gives it: big-endian, in two's complement.
	Unscaled []byte
	Scale    int
}

// ParseDecimal reads the Low or High of a ColumnStats.
func ParseDecimal(text string) (d Decimal, ok bool) {
	mantissa, power, scientific := strings.Cut(strings.ToLower(text), "e")
	exponent, err := strconv.ParseInt(power, 10, 16)
	whole, fraction, _ := strings.Cut(mantissa, ".")
	n, ok := new(big.Int).SetString(whole+fraction, 10)
	if !ok || scientific && err != nil {
		return d, false
	}
	size := n.BitLen()/8 + 1
	d = Decimal{n.Mod(n, twoToTheBytes(size)).FillBytes(make([]byte, size)), len(fraction) - int(exponent)}
	return d, d.isPlausible()
}

// String returns d as a Low or High. One that no column could hold is unknown.
func (d Decimal) String() string {
	if !d.isPlausible() {
		return ""
	}
	n := new(big.Int).SetBytes(d.Unscaled)
	if d.Unscaled[0] >= 0x80 {
		n.Sub(n, twoToTheBytes(len(d.Unscaled)))
	}
	value, _ := new(big.Rat).SetString(n.String() + "e" + strconv.Itoa(-d.Scale))
	return value.FloatString(max(0, d.Scale))
}

func (d Decimal) isPlausible() bool {
	return len(d.Unscaled) > 0 && len(d.Unscaled) <= maxDecimalBytes && max(d.Scale, -d.Scale) <= maxDecimalScale
}

func twoToTheBytes(size int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(8*size)) }
