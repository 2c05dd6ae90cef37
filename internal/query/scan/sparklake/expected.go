package sparklake

import (
	"database/sql/driver"
	"encoding/hex"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"tarn/internal/schema"
)

// Expected is Spark's answer to SELECT *.
type Expected struct {
	Columns []struct{ Name, Type string }
	Rows    [][]any
	// Error is set instead if Spark could not read the table.
	Error string
}

// ReadExpected reads one answer.
func ReadExpected(t testing.TB, path string) Expected {
	t.Helper()
	var e Expected
	readJSON(t, path, "", &e)
	return e
}

// Check compares a result with Spark's, in any order of rows. Its values may be
// as DuckDB's driver or pgx gives them, with maps and JSON as DecodeJSON does.
func (e Expected) Check(t testing.TB, names []string, rows [][]any) {
	t.Helper()
	row := schema.StructOf()
	var wantNames []string
	for _, c := range e.Columns {
		typ, err := schema.ParseType(c.Type)
		if err != nil {
			t.Fatal(err)
		}
		row.Fields, wantNames = append(row.Fields, schema.Field{Name: c.Name, Type: typ}), append(wantNames, c.Name)
	}
	if !slices.Equal(names, wantNames) {
		t.Fatalf("got columns %q, want %q", names, wantNames)
	}
	surplus := map[string]int{}
	for _, values := range rows {
		surplus[spell(values, row)]++
	}
	for _, values := range e.Rows {
		surplus[spell(values, row)]--
	}
	var differences []string
	for text, n := range surplus {
		if n != 0 {
			differences = append(differences, fmt.Sprintf("%.300s (%+d)", text, n))
		}
	}
	if slices.Sort(differences); len(differences) > 0 {
		t.Errorf("%d rows differ; + is SQL's, - is Spark's:\n%s",
			len(differences), strings.Join(differences[:min(len(differences), 30)], "\n"))
	}
}

// spell prints a value so that equal ones, however they are held, print alike.
func spell(value any, t schema.Type) string {
	if value == nil {
		return "NULL"
	}
	if !t.Kind.IsNested() {
		return spellScalar(value, t)
	}
	var parts []string
	switch v := value.(type) {
	case []any:
		for i, item := range v {
			if t.Kind == schema.Array {
				parts = append(parts, spell(item, *t.Elem))
			} else {
				parts = append(parts, spell(item, t.Fields[i].Type))
			}
		}
	case map[string]any:
		for _, f := range t.Fields {
			parts = append(parts, spell(v[f.Name], f.Type))
		}
		if t.Kind == schema.Map {
			for key, item := range v {
				parts = append(parts, spell(key, *t.Key)+": "+spell(item, *t.Elem))
			}
		}
	default:
		return fmt.Sprintf("%T is no %s", value, t)
	}
	if t.Kind == schema.Map {
		slices.Sort(parts)
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func spellScalar(value any, t schema.Type) string {
	if valuer, ok := value.(driver.Valuer); ok { // pgx's numeric
		if plain, err := valuer.Value(); err == nil {
			value = plain
		}
	}
	switch v := value.(type) {
	case []byte:
		return hex.EncodeToString(v)
	case time.Time:
		return v.UTC().Format(time.RFC3339Nano)
	}
	text := fmt.Sprint(value)
	switch t.Kind {
	case schema.Float, schema.Double:
		bits := map[schema.Kind]int{schema.Float: 32, schema.Double: 64}[t.Kind]
		if f, err := strconv.ParseFloat(text, bits); err == nil {
			return strconv.FormatFloat(f, 'g', -1, bits)
		}
	case schema.Decimal:
		if exact, ok := new(big.Rat).SetString(text); ok {
			return exact.RatString()
		}
	case schema.Date, schema.Timestamp, schema.TimestampNTZ:
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateOnly} {
			if at, err := time.Parse(layout, text); err == nil {
				return spellScalar(at, t)
			}
		}
	case schema.String:
		return strconv.Quote(text)
	}
	return text
}
