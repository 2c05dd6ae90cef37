package catalog

import "tarn/internal/catalog/filter"

// Selection chooses among a table's partitions. The zero value chooses all of
// them; set at most one of Names, Spec and Filter.
type Selection struct {
	// Names, unless nil, lists partitions by name. Missing ones are passed over.
	Names []string
	// Spec gives exact values for the leading keys, where "" matches any value.
	Spec []string
	// Filter is a condition on the keys.
	Filter filter.Expr
	// Limit, if positive, is the most partitions to return.
	Limit int
}
