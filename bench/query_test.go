package bench

import (
	"database/sql"
	"fmt"
	"slices"
	"testing"

	_ "github.com/duckdb/duckdb-go/v2"

	"tarn/e2e"
)

// BenchmarkAggregate runs one query over the same Parquet files through pgx and
// Tarn, and on the same build of DuckDB inside this process.
func BenchmarkAggregate(b *testing.B) {
	const (
		rows      = 10_000_000
		rounds    = 21
		aggregate = `SELECT concat_ws('|', country, count(*), sum(amount), max(customer)) FROM %s
			GROUP BY country ORDER BY country`
	)
	duckdb, dir := openDuckDB(b), b.TempDir()
	if _, err := duckdb.Exec(fmt.Sprintf(`COPY (
		SELECT i AS id, 'country ' || hash(i) %% 50 AS country, (hash(i + 1) %% 1000000)::BIGINT AS customer,
			(hash(i + 2) %% 100000 / 100)::DECIMAL(9, 2) AS amount, (i // 1000000)::INTEGER AS batch
		FROM range(%d) AS r(i)) TO '%s' (FORMAT parquet, PARTITION_BY batch)`, rows, dir)); err != nil {
		b.Fatal(err)
	}
	s := e2e.Serve(b)
	s.CLI(b, "table", "register", "default.sales", dir).OK(b)
	conn := s.Connect(b, "default")

	var tarn, bare []float64
	for range rounds { // in turn, so that both meet the same noise
		var got, want []string
		tarn = append(tarn, milliseconds(func() { got = e2e.Query(b, conn, fmt.Sprintf(aggregate, "sales")) }))
		bare = append(bare, milliseconds(func() {
			want = queryDuckDB(b, duckdb, fmt.Sprintf(aggregate, "read_parquet('"+dir+"/*/*.parquet')"))
		}))
		if len(want) != 50 || !slices.Equal(got, want) {
			b.Fatalf("Tarn answered %q, and DuckDB %q", got, want)
		}
	}
	record(
		figure{"Aggregate of 10 million rows", "ms", median(tarn), median(bare), "DuckDB in process"},
		figure{"The same, as the first query", "ms", tarn[0], bare[0], "DuckDB in process, already open"},
	)
}

func openDuckDB(b *testing.B) *sql.DB {
	duckdb, err := sql.Open("duckdb", "?autoinstall_known_extensions=false")
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = duckdb.Close() })
	return duckdb
}

func queryDuckDB(b *testing.B, db *sql.DB, query string) (lines []string) {
	rows, err := db.Query(query)
	if err != nil {
		b.Fatal(err)
	}
	defer rows.Close()
	for rows.Next() {
		var line string
		if err := rows.Scan(&line); err != nil {
			b.Fatal(err)
		}
		lines = append(lines, line)
	}
	if err := rows.Err(); err != nil {
		b.Fatal(err)
	}
	return lines
}
