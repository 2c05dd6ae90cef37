package scan

import (
	"slices"
	"strings"

	"tarn/internal/catalog/filter"
	"tarn/internal/schema"
	"tarn/internal/storage"
)

// Where returns a Source that may leave out the partitions that fail condition,
// among those that it finds by their paths. A nil condition leaves out none.
func (s *Source) Where(condition filter.Expr) *Source {
	narrowed := *s
	narrowed.levels = nil
	var keys []filter.Key
	for _, key := range s.Keys() {
		keys = append(keys, filter.Key{Name: key.Name, Type: key.Type})
		level, err := filter.Bind(relax(condition, s.Keys()[:len(keys)]), keys)
		if err != nil { // a constant that no key could hold; reading more is never wrong
			break
		}
		narrowed.levels = append(narrowed.levels, level)
	}
	return &narrowed
}

// relax returns what condition demands of the known keys, whatever the others hold.
func relax(condition filter.Expr, known []schema.Field) filter.Expr {
	each := func(operands []filter.Expr) []filter.Expr {
		relaxed := make([]filter.Expr, len(operands))
		for i, operand := range operands {
			relaxed[i] = relax(operand, known)
		}
		return relaxed
	}
	switch c := condition.(type) {
	case filter.And:
		return filter.And(each(c))
	case filter.Or:
		return filter.Or(each(c))
	case filter.Comparison:
		if schema.Index(known, c.Key) >= 0 {
			return c
		}
	}
	return filter.And{}
}

// excludes reports whether dir's path shows that no wanted partition is in or beneath it.
func (s *Source) excludes(dir storage.Location) bool {
	keys, values, err := parsePartitionPath(s.root, dir)
	if err != nil || len(keys) == 0 || len(keys) > len(s.levels) {
		return false
	}
	declared := slices.EqualFunc(keys, s.Keys()[:len(keys)], func(name string, key schema.Field) bool {
		return strings.EqualFold(name, key.Name)
	})
	return declared && !s.levels[len(keys)-1].Match(values)
}
