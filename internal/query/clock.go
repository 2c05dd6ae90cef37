package query

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"tarn/internal/query/ast"
)

// clock gives a statement one reading of the time. Otherwise partitions could
// be chosen by one current_date, and their rows filtered by the next.
type clock struct {
	now  time.Time
	used map[string]bool
}

// clockFunctions gives the type in which each of DuckDB's functions tells the time.
var clockFunctions = map[string]string{
	"now": "TIMESTAMPTZ", "get_current_timestamp": "TIMESTAMPTZ", "transaction_timestamp": "TIMESTAMPTZ",
	"current_date": "DATE", "today": "DATE", "current_localtimestamp": "TIMESTAMP",
}

// clockAliases are the keywords and macros that stand for one of those.
var clockAliases = map[string]string{
	"current_timestamp": "get_current_timestamp", "ago": "get_current_timestamp",
	"localtimestamp": "current_localtimestamp",
}

// notice records n if it may read the clock. A keyword is parsed as a column.
func (c *clock) notice(n ast.Node) {
	name := n.Function()
	if parts := n.Texts("column_names"); len(parts) == 1 {
		name = strings.ToLower(parts[0])
	}
	if function, ok := clockAliases[name]; ok {
		name = function
	}
	if _, ok := clockFunctions[name]; !ok {
		return
	}
	if c.used == nil {
		c.now, c.used = time.Now(), map[string]bool{}
	}
	c.used[name] = true
}

// macros returns the statements that replace the functions in use.
func (c *clock) macros() []string {
	var macros []string
	for _, name := range slices.Sorted(maps.Keys(c.used)) {
		macros = append(macros, fmt.Sprintf(`CREATE TEMP MACRO "%s"() AS CAST(TIMESTAMPTZ '%s' AS %s)`,
			name, c.now.UTC().Format(instantLayout), clockFunctions[name]))
	}
	return macros
}
