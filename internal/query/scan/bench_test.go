package scan_test

import (
	"fmt"
	"testing"

	"tarn/internal/query/scan"
)

// BenchmarkAggregate plans and runs one aggregate each time, beside DuckDB's own readers on the same files.
func BenchmarkAggregate(b *testing.B) {
	for _, c := range []struct {
		format           string
		rows, partitions int
	}{{"parquet", 10_000_000, 1}, {"parquet", 10_000_000, 10}, {"parquet", 10_000_000, 100}, {"csv", 1_000_000, 10}} {
		b.Run(fmt.Sprintf("%s/rows=%d/partitions=%d", c.format, c.rows, c.partitions), func(b *testing.B) {
			e, dir := newEngine(b), b.TempDir()
			e.text(b, fmt.Sprintf(`COPY (SELECT range AS id, (hash(range) %% 9999)::DOUBLE AS amount, 'k' || range %% 50 AS k,
				range * %d // %d AS p FROM range(%[2]d)) TO %s (FORMAT %s, PARTITION_BY p)`,
				c.partitions, c.rows, scan.QuoteString(dir), c.format))
			table := newTable(c.format, dir, "id bigint, amount double, k string, p bigint", "header=true")
			const aggregate = "SELECT k, sum(amount), max(p) FROM (%s) GROUP BY k"
			b.Run("tarn", func(b *testing.B) {
				for b.Loop() {
					e.text(b, fmt.Sprintf(aggregate, must(e.plan(b, table)).SQL))
				}
			})
			b.Run("duckdb", func(b *testing.B) {
				for b.Loop() {
					e.text(b, fmt.Sprintf(aggregate, "FROM read_"+c.format+"("+scan.QuoteString(dir+"/*/*")+")"))
				}
			})
		})
	}
}
