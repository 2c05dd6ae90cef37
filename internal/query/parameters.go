package query

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"tarn/internal/query/ast"
	"tarn/internal/query/scan"
	"tarn/internal/schema"
)

const (
	maxParameters = math.MaxUint16 // as in PostgreSQL's protocol
	instantLayout = "2006-01-02 15:04:05.999999-07"
)

// anyDecimal describes a decimal parameter whose digits are not known yet.
var anyDecimal = schema.DecimalOf(schema.MaxPrecision, 9)

// parameters stand in for $1, $2, ... A value becomes a constant of the syntax
// tree, never text of the statement, and so it prunes as any constant does.
type parameters struct {
	types []schema.Type // the zero Type is not known yet
	// values is nil when a statement is only described.
	values []any
}

func (p *parameters) substitute(ctx context.Context, s *session, n ast.Node) error {
	i, err := strconv.Atoi(n.Text("identifier"))
	if err != nil || i < 1 || i > len(p.types) {
		return Errorf(UndefinedParameter, "there is no parameter $%s", n.Text("identifier"))
	}
	var replacement ast.Node
	switch t := p.types[i-1]; {
	case p.values != nil:
		replacement, err = s.constant(ctx, t, p.values[i-1])
	case t.Kind != "":
		replacement, err = s.cast(ctx, ast.Node{"class": n["class"], "type": n["type"], "identifier": n["identifier"]}, t)
	default:
		return nil
	}
	if err == nil {
		n.Replace(replacement)
	}
	return err
}

// countParameters returns the highest number of a parameter in tree.
func countParameters(tree ast.Node) (int, error) {
	count := 0
	for _, n := range tree.Find(func(n ast.Node) bool { return n.Class() == "PARAMETER" }) {
		i, err := strconv.Atoi(n.Text("identifier"))
		if err != nil || i > maxParameters {
			return 0, Errorf(UndefinedParameter, "there is no parameter $%s", n.Text("identifier")).
				WithHint("Parameters are numbered from $1 to $%d.", maxParameters)
		}
		count = max(count, i)
	}
	return count, nil
}

func (s *session) cast(ctx context.Context, operand ast.Node, t schema.Type) (ast.Node, error) {
	tree, err := s.parse(ctx, "SELECT CAST(NULL AS "+parameterTypeName(t)+")")
	if err != nil {
		return nil, err
	}
	cast := tree.Children("select_list")[0]
	cast["child"] = operand
	return cast, nil
}

func parameterTypeName(t schema.Type) string {
	switch {
	case t.Kind == schema.Variant:
		return "JSON"
	case t.Kind == schema.Decimal && t.Precision == 0:
		return scan.TypeName(anyDecimal)
	case t.Kind == schema.Array:
		return parameterTypeName(*t.Elem) + "[]"
	default:
		return scan.TypeName(t)
	}
}

// constant returns the expression for a value of type t.
func (s *session) constant(ctx context.Context, t schema.Type, value any) (_ ast.Node, err error) {
	list, isList := value.([]any)
	switch {
	case value == nil:
		return s.cast(ctx, ast.Null(), t)
	case t.Kind == schema.Array && isList && len(list) == 0:
		return s.cast(ctx, ast.Call("list_value"), t)
	case t.Kind == schema.Array && isList:
		elements := make([]ast.Node, len(list))
		for i, element := range list {
			if elements[i], err = s.constant(ctx, *t.Elem, element); err != nil {
				return nil, err
			}
		}
		return ast.Call("list_value", elements...), nil
	}
	text, err := parameterText(value)
	if err != nil {
		return nil, err
	}
	if t, err = exactType(t, text); err != nil {
		return nil, err
	}
	return s.cast(ctx, ast.String(text), t)
}

var (
	integerText = regexp.MustCompile(`^\s*[-+]?\d+\s*$`)
	decimalText = regexp.MustCompile(`^\s*[-+]?0*(\d*)(?:\.(\d*))?\s*$`)
)

// exactType returns a type like t to which text is cast without rounding.
func exactType(t schema.Type, text string) (schema.Type, error) {
	if t.Kind.IsInteger() && !integerText.MatchString(text) {
		return t, Errorf(InvalidText, "invalid input syntax for type %s: %q", t, text)
	}
	if t.Kind != schema.Decimal {
		return t, nil
	}
	parts := decimalText.FindStringSubmatch(text)
	if parts == nil { // it has an exponent, or is no number
		return anyDecimal, nil
	}
	whole, scale := len(parts[1]), len(parts[2])
	if whole+scale > schema.MaxPrecision {
		return t, Errorf(NumericOutOfRange, "the number %s has more than %d digits", text, schema.MaxPrecision)
	}
	if whole <= t.Precision-t.Scale && scale <= t.Scale && t.Precision > 0 {
		return t, nil
	}
	return schema.DecimalOf(max(whole+scale, 1), scale), nil
}

// parameterText spells a scalar as DuckDB's casts read it.
func parameterText(value any) (string, error) {
	switch v := value.(type) {
	case string:
		return v, checkText(v)
	case bool, int64, float32, float64:
		return strings.TrimPrefix(fmt.Sprint(v), "+"), nil
	case Decimal:
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(v.Scale, -v.Scale))), nil)
		if v.Scale < 0 {
			return unit.Mul(unit, v.Unscaled).String(), nil
		}
		return new(big.Rat).SetFrac(v.Unscaled, unit).FloatString(v.Scale), nil
	case []byte:
		var text strings.Builder
		for _, b := range v {
			fmt.Fprintf(&text, `\x%02X`, b)
		}
		return text.String(), nil
	case time.Time:
		return v.UTC().Format(instantLayout), nil
	case Infinity:
		if v < 0 {
			return "-infinity", nil
		}
		return "infinity", nil
	case time.Duration:
		micros := v.Microseconds()
		return fmt.Sprintf("%02d:%02d:%02d.%06d", micros/3600e6, micros/60e6%60, micros/1e6%60, micros%1e6), nil
	case Interval:
		return fmt.Sprintf("%d months %d days %d microseconds", v.Months, v.Days, v.Micros), nil
	default:
		return "", Errorf(FeatureNotSupported, "a parameter cannot be a %T; pass it as text", value)
	}
}

// typeOfValue returns the type that a value has by itself: the zero Type for NULL and text.
func typeOfValue(value any) schema.Type {
	switch value.(type) {
	case bool:
		return schema.Of(schema.Boolean)
	case int64:
		return schema.Of(schema.BigInt)
	case float32, float64:
		return schema.Of(schema.Double)
	case Decimal:
		return schema.Of(schema.Decimal)
	default:
		return schema.Type{}
	}
}
