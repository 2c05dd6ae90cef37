package catalog

import (
	"bytes"
	"strings"
	"testing"
)

func TestADecimalBoundIsKeptAsJavaKeepsIt(t *testing.T) {
	for _, c := range []struct {
		text, printed string
		want          Decimal
	}{
		{"1.28", "1.28", Decimal{[]byte{0x00, 0x80}, 2}},
		{"-0.01", "-0.01", Decimal{[]byte{0xff}, 2}},
		{"12E3", "12000", Decimal{[]byte{12}, -3}},
		{"1.5e-2", "0.015", Decimal{[]byte{15}, 3}},
	} {
		got, ok := ParseDecimal(c.text)
		if !ok || !bytes.Equal(got.Unscaled, c.want.Unscaled) || got.Scale != c.want.Scale || got.String() != c.printed {
			t.Errorf("%s is %#v, %v, printed as %s; want %#v and %s", c.text, got, ok, got, c.want, c.printed)
		}
	}
	for _, text := range []string{"", "x", "1e", "1e9999", strings.Repeat("9", 100)} {
		if got, ok := ParseDecimal(text); ok {
			t.Errorf("%q is taken as %#v", text, got)
		}
	}
}
