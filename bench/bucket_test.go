package bench

import (
	"database/sql"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"tarn/e2e"
	"tarn/internal/storage"
	"tarn/internal/storage/storagetest"
)

// latency is added to every request, to make a server on loopback as far away as S3 is.
const latency = 20 * time.Millisecond

var wideSize = flag.Int("wide-mb", 1000, "megabytes in the wide table on S3")

// writeWideTable writes 50 columns that do not compress, in eight files, and returns a pattern for those.
func writeWideTable(b *testing.B, duckdb *sql.DB, dir string) string {
	const files, columns, bytesPerValue = 8, 50, 8
	rows := *wideSize * 1e6 / (files * columns * bytesPerValue)
	list := []string{"'country ' || hash(i) % 50 AS country"}
	for c := range columns {
		list = append(list, fmt.Sprintf("(hash(i * %d + %d) >> 1)::BIGINT AS c%[2]d", columns, c))
	}
	for f := range files {
		if _, err := duckdb.Exec(fmt.Sprintf(`COPY (SELECT %s FROM range(%d, %d) AS r(i)) TO '%s/part-%d.parquet'`,
			strings.Join(list, ", "), f*rows, (f+1)*rows, dir, f)); err != nil {
			b.Fatal(err)
		}
	}
	return dir + "/*.parquet"
}

func megabytes(b *testing.B, duckdb *sql.DB, files, condition string) (mb float64) {
	if err := duckdb.QueryRow(fmt.Sprintf(`SELECT sum(total_compressed_size) / 1e6 FROM parquet_metadata('%s') WHERE %s`,
		files, condition)).Scan(&mb); err != nil {
		b.Fatal(err)
	}
	return mb
}

// timeQuery requires the answer that DuckDB gave for the local files.
func timeQuery(b *testing.B, conn *pgx.Conn, query string, want []string) float64 {
	var got []string
	ms := milliseconds(func() { got = e2e.Query(b, conn, query) })
	if len(want) == 0 || !slices.Equal(got, want) {
		b.Fatalf("%s: Tarn answered %q, and DuckDB %q", query, got, want)
	}
	return ms
}

// BenchmarkWideTableOnS3 queries the same files on S3 and on the local disk.
func BenchmarkWideTableOnS3(b *testing.B) {
	const (
		rounds    = 21
		oneColumn = "SELECT sum(c7)::VARCHAR FROM %s"
		aggregate = `SELECT concat_ws('|', country, count(*), sum(c1 %% 1000), max(c2), count(DISTINCT c3 %% 100000))
			FROM %s GROUP BY country ORDER BY country`
		trivial = "SELECT count(*)::VARCHAR FROM %s"
		peer    = "Tarn on local files"
	)
	duckdb, dir, store := openDuckDB(b), b.TempDir(), storagetest.Open(b, storage.S3)
	files := writeWideTable(b, duckdb, dir)
	s := e2e.Serve(b)
	s.CLI(b, "table", "register", "default.near", dir).OK(b)
	s.CLI(b, "table", "register", "default.far", store.Upload(b, dir, "wide").String()).OK(b)
	s.Restart(b) // to forget whatever registering read
	store.Proxy.Delay(latency)
	conn := s.Connect(b, "default")
	e2e.Query(b, conn, fmt.Sprintf(trivial, "near")) // starts the worker

	// compare returns the times of a query's runs, which alternate so that both meet the same noise.
	compare := func(query string, runs int) (far, near []float64) {
		want := queryDuckDB(b, duckdb, fmt.Sprintf(query, "'"+files+"'"))
		for range runs {
			near = append(near, timeQuery(b, conn, fmt.Sprintf(query, "near"), want))
			far = append(far, timeQuery(b, conn, fmt.Sprintf(query, "far"), want))
		}
		return far, near
	}
	store.Proxy.Bytes.Store(0)
	store.Proxy.Requests.Store(0)
	far, near := compare(oneColumn, 1)
	figures := []figure{
		{
			fmt.Sprintf("One column of %.0f MB on S3: fetched", megabytes(b, duckdb, files, "true")), "MB",
			float64(store.Proxy.Bytes.Load()) / 1e6, megabytes(b, duckdb, files, "path_in_schema = 'c7'"), "that column's size",
		},
		{"  requests", "", float64(store.Proxy.Requests.Load()), 0, ""},
		{"  time, with nothing cached", "ms", far[0], near[0], peer},
	}
	for _, q := range [][2]string{{"aggregate", aggregate}, {"sum of one column", oneColumn}, {"count(*)", trivial}} {
		far, near := compare(q[1], 1+rounds)
		figures = append(figures, figure{"Warm " + q[0] + " on S3", "ms", median(far[1:]), median(near[1:]), peer})
	}
	record(figures...)
}

// BenchmarkQuietDeltaOnS3 counts what sync asks of S3 to find that a table has not changed.
func BenchmarkQuietDeltaOnS3(b *testing.B) {
	const commits, rounds = 1200, 11 // more than one page of a listing
	table, store := newDeltaTable(b, b.TempDir()), storagetest.Open(b, storage.S3)
	for range commits {
		appendFiles(table)
	}
	location := store.Upload(b, table.Location.Path(), "t")
	s := e2e.Serve(b, "--sync-auto=false")
	s.CLI(b, "table", "register", "default.t", location.String()).OK(b)
	s.CLI(b, "sync").OK(b)
	store.Proxy.Delay(latency)

	var requests []float64
	for range rounds {
		store.Proxy.Requests.Store(0)
		s.CLI(b, "sync").OK(b)
		requests = append(requests, float64(store.Proxy.Requests.Load()))
	}

	// The same check must notice a change.
	columns := append(slices.Clone(deltaColumns), "added int")
	table.Commit(table.Metadata(strings.Join(columns, ", ")))
	name := fmt.Sprintf("%020d.json", table.Version)
	store.Upload(b, table.LogPath(name), "t/_delta_log/"+name)
	s.CLI(b, "sync").OK(b)
	if got := e2e.Columns(s.Metastore(b).Table(b, "default", "t").Sd.Cols); !slices.Equal(got, columns) {
		b.Fatalf("the entry has %q, want %q", got, columns)
	}
	what := fmt.Sprintf("Check of a quiet Delta table of %d commits on S3, worst of %d", commits, rounds)
	record(figure{what, "requests", slices.Max(requests), 0, ""})
}
