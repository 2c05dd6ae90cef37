package pgcatalog

import (
	"strconv"
	"strings"
)

// typeAliases maps the types that only PostgreSQL has to DuckDB's.
var typeAliases = map[string]string{
	"name": "varchar", "regproc": "varchar", "regprocedure": "varchar", "jsonb": "json", "xid": "bigint",
}

// identifierType is a type such as regclass, whose values are OIDs that read
// and print as names. Here a value is the number, until it is cast to text.
type identifierType struct {
	oidOf, nameOf string // templates
}

var identifierTypes = map[string]identifierType{
	"regclass": {
		oidOf: `(SELECT _oid FROM (SELECT oid AS _oid, unnest([schema_name || '.' || table_name,
			CASE WHEN visible THEN table_name END]) AS _name FROM pg_catalog.pg_tarn_names)
			WHERE lower(_name) = lower(replace($1::VARCHAR, '"', '')) LIMIT 1)`,
		nameOf: lookup("CASE WHEN visible THEN table_name ELSE schema_name || '.' || table_name END",
			"pg_tarn_names", "oid", "$1"),
	},
	"regtype": {
		oidOf: `(SELECT _oid FROM (SELECT oid AS _oid, [short_name, sql_name] AS _names FROM pg_catalog.pg_tarn_types)
			WHERE list_contains(_names, lower($1::VARCHAR)))`,
		nameOf: lookup("sql_name", "pg_tarn_types", "oid", "$1"),
	},
	"regnamespace": {
		oidOf:  lookup("oid", "pg_namespace", "nspname", "$1::VARCHAR"),
		nameOf: lookup("nspname", "pg_namespace", "oid", "$1"),
	},
	"regrole": {
		oidOf:  lookup("oid", "pg_roles", "rolname", "$1::VARCHAR"),
		nameOf: lookup("rolname", "pg_roles", "oid", "$1"),
	},
}

// targetOf returns the name of the type that n casts to, if it is a cast.
func targetOf(n node) string {
	target, _ := n["type_expr"].(node)
	return strings.ToLower(textOf(target, "type_name"))
}

// castToName turns x::regclass::text into a search for the name. It runs before the inner cast is rewritten.
func (r *rewriter) castToName(n node) {
	inner, _ := n["child"].(node)
	identifier, ok := identifierTypes[targetOf(inner)]
	if target := targetOf(n); ok && (target == "text" || target == "varchar" || target == "name") {
		r.expand(inner, identifier.nameOf, inner)
	}
}

// cast turns 'orders'::regclass into a search for the OID. Any other operand may be a name or an OID.
func (r *rewriter) cast(n node) {
	name := targetOf(n)
	identifier, ok := identifierTypes[name]
	if !ok {
		return
	}
	operand, _ := n["child"].(node)
	literal, _ := operand["literal"].(node)
	text := strings.TrimPrefix(textOf(literal, "text"), catalogSchema+".")
	if oid, ok := relationOIDs[text]; ok && name == "regclass" {
		text = strconv.Itoa(oid)
	}
	if _, err := strconv.ParseUint(text, 10, 32); err == nil {
		r.expand(n, "$1::BIGINT", constant(text))
	} else {
		r.expand(n, identifier.fromAny(literal["kind"] == "STRING"), operand)
	}
}

// fromAny is the template of a cast. As in PostgreSQL, a literal that names nothing is an error.
func (t identifierType) fromAny(isLiteral bool) string {
	missing := choose(isLiteral, `, error('"' || $1::VARCHAR || '" does not exist')`, "")
	return "coalesce(TRY_CAST($1::VARCHAR AS BIGINT), " + t.oidOf + missing + ")"
}

func (r *rewriter) typeName(n node) {
	r.unqualify(n, "type_name")
	if alias, ok := typeAliases[strings.ToLower(textOf(n, "type_name"))]; ok {
		r.rename(n, "type_name", alias)
	}
}
