package prune

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"tarn/internal/query/scan"
	"tarn/internal/schema"
)

// The plan that shows conditions must keep unused columns. So the columns that a query needs
// come from another, which the engine makes with all its optimisers, as it will for the files.

// ColumnsFunction is the engine's table function of a prefix and a count. It has no rows, and as many
// text columns, named by the prefix and their position. One more comes first, for a scan that needs none.
const ColumnsFunction = "tarn_stand_in"

var standInColumn = regexp.MustCompile(`tarn_table_(\d+)_column_(\d+)`)

// ColumnsStandIn returns a SELECT to explain in place of the table numbered id.
func ColumnsStandIn(id int, columns []schema.Field) string {
	prefix := fmt.Sprintf("tarn_table_%d_column_", id)
	items := make([]string, len(columns))
	for i, c := range columns {
		items[i] = fmt.Sprintf("CAST(%s%d AS %s) AS %s", prefix, i, scan.TypeName(c.Type), scan.QuoteIdent(c.Name))
	}
	return fmt.Sprintf("SELECT %s FROM %s('%s', %d)", strings.Join(items, ", "), ColumnsFunction, prefix, len(columns))
}

// Columns returns, by a stand-in's id, the positions of the columns that the text of a plan names.
func Columns(explanation string) map[int][]int {
	columns := map[int][]int{}
	for _, match := range standInColumn.FindAllStringSubmatch(explanation, -1) {
		id, idErr := strconv.Atoi(match[1])
		if position, err := strconv.Atoi(match[2]); err == nil && idErr == nil {
			columns[id] = append(columns[id], position)
		}
	}
	return columns
}
