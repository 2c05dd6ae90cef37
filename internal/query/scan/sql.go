package scan

import (
	"fmt"
	"strings"

	"tarn/internal/schema"
)

// QuoteIdent quotes a name for DuckDB.
func QuoteIdent(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// QuoteString returns a constant DuckDB expression for text.
func QuoteString(text string) string {
	quoted := "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if strings.Contains(text, "\x00") { // which would end the statement in the C API
		return "(" + strings.ReplaceAll(quoted, "\x00", "' || chr(0) || '") + ")"
	}
	return quoted
}

var scalarNames = map[schema.Kind]string{
	schema.Void: "INTEGER", schema.Boolean: "BOOLEAN",
	schema.TinyInt: "TINYINT", schema.SmallInt: "SMALLINT", schema.Int: "INTEGER", schema.BigInt: "BIGINT",
	schema.Float: "FLOAT", schema.Double: "DOUBLE",
	schema.String: "VARCHAR", schema.Char: "VARCHAR", schema.Varchar: "VARCHAR", schema.Binary: "BLOB",
	schema.Date: "DATE", schema.Time: "TIME", schema.Timestamp: "TIMESTAMPTZ", schema.TimestampNTZ: "TIMESTAMP",
	schema.Interval: "INTERVAL", schema.Variant: "JSON",
}

// TypeName spells t as DuckDB does.
func TypeName(t schema.Type) string {
	switch t.Kind {
	case schema.Decimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Precision, t.Scale)
	case schema.Array:
		return TypeName(*t.Elem) + "[]"
	case schema.Map:
		return "MAP(" + TypeName(*t.Key) + ", " + TypeName(*t.Elem) + ")"
	case schema.Struct:
		members := make([]string, len(t.Fields))
		for i, f := range t.Fields {
			members[i] = QuoteIdent(f.Name) + " " + TypeName(f.Type)
		}
		return "STRUCT(" + strings.Join(members, ", ") + ")"
	default:
		return scalarNames[t.Kind]
	}
}

func cast(expr string, t schema.Type) string { return "CAST(" + expr + " AS " + TypeName(t) + ")" }

func null(t schema.Type) string { return cast("NULL", t) }

// opaqueNull is a NULL that DuckDB does not copy into filters, where it can misread
// one (see prune.MisreadsNull). It still knows that the value is always NULL.
func opaqueNull(t schema.Type) string { return "CASE WHEN random() < 0 THEN " + null(t) + " END" }

func list(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

// selectList names one expression for each column.
func selectList(columns []schema.Field, exprs []string) string {
	items := make([]string, len(columns))
	for i, c := range columns {
		items[i] = exprs[i] + " AS " + QuoteIdent(c.Name)
	}
	return "SELECT " + strings.Join(items, ", ")
}

// unionAll joins selects as a balanced tree, since DuckDB limits the depth of a statement.
func unionAll(selects []string) string {
	if len(selects) == 1 {
		return selects[0]
	}
	half := len(selects) / 2
	return "(" + unionAll(selects[:half]) + ") UNION ALL (" + unionAll(selects[half:]) + ")"
}
