package pgcatalog

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// maxExpandedNodes bounds what rewriting may add to a statement. An expansion
// can use its argument twice, so nested calls would otherwise double each time.
const maxExpandedNodes = 200_000

// ErrTooComplex means that a statement nests or repeats too many catalog functions.
var ErrTooComplex = fmt.Errorf("the statement's PostgreSQL catalog functions expand to more than %d nodes; "+
	"use fewer of them", maxExpandedNodes)

// Parser returns DuckDB's json_serialize_sql of a query, decoded with json.Number for numbers.
type Parser func(sql string) (any, error)

// node is an object in DuckDB's syntax tree.
type node = map[string]any

// Rewrite replaces, in place, what only PostgreSQL understands in a DuckDB
// syntax tree: names qualified by pg_catalog, object identifier types, and the
// catalog's functions. The result is ordinary SQL over the system relations,
// which needs no more trust than the original.
func Rewrite(tree any, session Session, parse Parser) (changed bool, err error) {
	r := rewriter{session: session, parse: parse}
	r.walk(tree)
	return r.changed, r.err
}

// rewriter keeps its first error and then expands nothing more.
type rewriter struct {
	session  Session
	parse    Parser
	changed  bool
	expanded int
	err      error
}

// walk rewrites children before their parent.
func (r *rewriter) walk(tree any) {
	switch tree := tree.(type) {
	case []any:
		for _, child := range tree {
			r.walk(child)
		}
	case node:
		nameOutputs(tree)
		if tree["type"] == "TABLE_FUNCTION" {
			r.tableFunction(tree)
			return
		}
		if tree["class"] == "CAST" {
			r.castToName(tree)
		}
		for _, child := range tree {
			r.walk(child)
		}
		r.rewrite(tree)
	}
}

func (r *rewriter) rewrite(n node) {
	switch n["class"] {
	case "FUNCTION", "WINDOW":
		r.function(n)
	case "COLUMN_REF":
		if name := keywordFunction(n); name != "" {
			r.expand(n, functions[name+"/0"])
		}
	case "CAST":
		r.cast(n)
	case "TYPE":
		r.typeName(n)
	case "COLLATE":
		// These collations all compare bytes, as DuckDB does by default.
		name := strings.TrimPrefix(strings.ToLower(textOf(n, "collation")), catalogSchema+".")
		if slices.Contains([]string{"default", "c", "posix"}, strings.Trim(name, `"`)) {
			r.expand(n, "$1", n["child"])
		}
	}
}

// nameOutputs gives a catalog function in a select list the column name that PostgreSQL would.
func nameOutputs(n node) {
	outputs, _ := n["select_list"].([]any)
	for _, output := range outputs {
		expr, _ := output.(node)
		if expr == nil || textOf(expr, "alias") != "" {
			continue
		}
		if name := keywordFunction(expr); name != "" {
			expr["alias"] = name
		} else if _, ok := templateOf(expr); ok && expr["is_operator"] != true {
			expr["alias"] = strings.ToLower(textOf(expr, "function_name"))
		}
	}
}

// keywordFunction returns the name of a function that SQL calls without parentheses.
func keywordFunction(n node) string {
	names, _ := n["column_names"].([]any)
	if n["class"] != "COLUMN_REF" || len(names) != 1 {
		return ""
	}
	name := strings.ToLower(fmt.Sprint(names[0]))
	return choose(slices.Contains(keywordFunctions, name), name, "")
}

// templateOf finds the expansion of a call.
func templateOf(n node) (string, bool) {
	if qualifier := textOf(n, "schema"); n["class"] != "FUNCTION" || qualifier != "" && !IsSystemSchema(qualifier) {
		return "", false
	}
	name := strings.ToLower(textOf(n, "function_name"))
	if n["is_operator"] == true {
		template, ok := operators[name]
		return template, ok && textOf(n, "schema") != "" && len(argumentsOf(n)) == 2
	}
	if template, ok := functions[name+"/"+strconv.Itoa(len(argumentsOf(n)))]; ok {
		return template, true
	}
	template, ok := functions[name]
	return template, ok
}

func (r *rewriter) function(n node) {
	if template, ok := templateOf(n); ok {
		r.expand(n, template, argumentsOf(n)...)
	} else {
		r.unqualify(n, "function_name")
	}
}

// tableFunction names the single column of a function in FROM after the
// table's alias, which is how PostgreSQL's clients refer to it.
func (r *rewriter) tableFunction(n node) {
	call, _ := n["function"].(node)
	r.walk(argumentsOf(call))
	aliases, _ := n["column_name_alias"].([]any)
	if r.unqualify(call, "function_name") && len(aliases) == 0 && textOf(n, "alias") != "" {
		n["column_name_alias"] = []any{n["alias"]}
	}
}

// unqualify drops "pg_catalog." from the name of a function or type, and reports whether it was there.
func (r *rewriter) unqualify(n node, nameKey string) bool {
	if !strings.EqualFold(textOf(n, "schema"), catalogSchema) {
		return false
	}
	r.rename(n, nameKey, textOf(n, nameKey))
	return true
}

func (r *rewriter) rename(n node, nameKey, name string) {
	n["catalog"], n["schema"], n[nameKey] = "", "", name
	n["qualified_name"] = node{"path": []any{name}}
	r.changed = true
}

// expand replaces n with a template, in which $1, $2, ... stand for the
// arguments, and $user, $database and $path for the session's.
func (r *rewriter) expand(n node, template string, arguments ...any) {
	if r.err != nil {
		return
	}
	parsed, err := parseTemplate(template, r.parse)
	if err != nil {
		r.err = err
		return
	}
	replacement, _ := r.instantiate(parsed, func(name string) any { return r.valueOf(name, arguments) }).(node)
	if r.err != nil {
		return
	}
	replacement["alias"] = n["alias"]
	clear(n)
	maps.Copy(n, replacement)
	r.changed = true
}

func (r *rewriter) valueOf(name string, arguments []any) any {
	switch name {
	case "user":
		return constant(r.session.User)
	case "database":
		return constant(r.session.Database)
	case "path":
		return constant(strings.Join(r.session.SearchPath, "\x1f"))
	default:
		position, _ := strconv.Atoi(name)
		return arguments[position-1]
	}
}

// instantiate copies a tree. Unless valueOf is nil, it puts copies of its answers in place of parameters.
func (r *rewriter) instantiate(tree any, valueOf func(name string) any) any {
	switch tree := tree.(type) {
	case []any:
		list := make([]any, len(tree))
		for i, child := range tree {
			list[i] = r.instantiate(child, valueOf)
		}
		return list
	case node:
		if r.expanded++; r.expanded > maxExpandedNodes {
			r.err = ErrTooComplex
			return nil
		}
		if name, ok := placeholderName(tree); ok && valueOf != nil {
			return r.instantiate(valueOf(name), nil)
		}
		object := make(node, len(tree))
		for key, child := range tree {
			object[key] = r.instantiate(child, valueOf)
		}
		return object
	default:
		return tree
	}
}

// placeholderPrefix makes a template's "$x" a column name: DuckDB would number real parameters.
const placeholderPrefix = "placeholder_"

func placeholderName(n node) (string, bool) {
	if names, _ := n["column_names"].([]any); len(names) == 1 {
		return strings.CutPrefix(fmt.Sprint(names[0]), placeholderPrefix)
	}
	return "", false
}

// parsedTemplates maps each template used so far to its expression, which is never modified.
var parsedTemplates sync.Map

func parseTemplate(template string, parse Parser) (any, error) {
	if expr, ok := parsedTemplates.Load(template); ok {
		return expr, nil
	}
	tree, err := parse("SELECT " + strings.ReplaceAll(template, "$", placeholderPrefix))
	if err != nil {
		return nil, fmt.Errorf("parse a catalog function: %w", err)
	}
	expr := firstOutput(tree)
	if expr == nil {
		return nil, fmt.Errorf("parse a catalog function: %q is not an expression", template)
	}
	parsedTemplates.Store(template, expr)
	return expr, nil
}

// firstOutput finds the first expression of the outermost select list.
func firstOutput(tree any) any {
	if list, ok := tree.([]any); ok && len(list) > 0 {
		return firstOutput(list[0])
	}
	n, _ := tree.(node)
	if outputs, _ := n["select_list"].([]any); len(outputs) > 0 {
		return outputs[0]
	}
	for _, key := range []string{"statements", "node"} {
		if n[key] != nil {
			return firstOutput(n[key])
		}
	}
	return nil
}

func textOf(n node, key string) string {
	text, _ := n[key].(string)
	return text
}

func argumentsOf(call node) []any {
	named, _ := call["arguments"].([]any)
	arguments := make([]any, len(named))
	for i, argument := range named {
		object, _ := argument.(node)
		arguments[i] = object["expression"]
	}
	return arguments
}

func constant(text string) node {
	return node{
		"class": "CONSTANT", "type": "VALUE_CONSTANT", "alias": "", "literal": node{"kind": "STRING", "text": text},
	}
}
