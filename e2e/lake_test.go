package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	hms "github.com/beltran/gohive/hive_metastore"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"tarn/internal/query/scan/sparklake"
)

func TestEveryLakeTableGivesSparksRowsOrItsReason(t *testing.T) {
	server := Serve(t)
	tables := sparklake.Load(t)
	createOverThrift(t, server, tables)
	conn := server.Connect(t, "traps")
	listing := server.CLI(t, "table", "list", "traps").OK(t)
	for _, table := range tables {
		t.Run(table.Entry.Name.Name, func(t *testing.T) {
			err := checkRows(t, conn, table.Entry.Name.Name, table.Expected)
			switch {
			case table.Reason == "" && err != nil:
				t.Fatal(err)
			case table.Reason != "" && (err == nil || !strings.Contains(err.Error(), table.Reason)):
				t.Errorf("got error %v, want one with %q", err, table.Reason)
			case !strings.Contains(listing, table.Reason):
				t.Errorf("tarn table list lacks the reason %q:\n%s", table.Reason, listing)
			}
		})
	}
}

// createOverThrift sends the entries as Spark once sent them to a Hive Metastore.
func createOverThrift(t *testing.T, server *Server, tables []sparklake.Table) {
	t.Helper()
	client := server.Metastore(t)
	if err := client.CreateDatabase(t.Context(), &hms.Database{Name: "traps"}); err != nil {
		t.Fatal(err)
	}
	for _, table := range tables {
		err := client.CreateTable(t.Context(), table.Thrift)
		if err == nil && len(table.ThriftPartitions) > 0 {
			_, err = client.AddPartitions(t.Context(), table.ThriftPartitions)
		}
		if err != nil {
			t.Fatalf("%s: %v", table.Entry.Name, err)
		}
	}
}

// checkRows compares a table's rows with Spark's, unless the query fails.
func checkRows(t *testing.T, conn *pgx.Conn, table string, want sparklake.Expected) error {
	t.Helper()
	conn.TypeMap().RegisterType(&pgtype.Type{Name: "json", OID: pgtype.JSONOID, Codec: &pgtype.JSONCodec{
		Marshal: json.Marshal, Unmarshal: sparklake.DecodeJSON,
	}})
	result, err := conn.Query(t.Context(), "SELECT * FROM "+pgx.Identifier{table}.Sanitize())
	if err != nil {
		return err
	}
	var names []string
	for _, field := range result.FieldDescriptions() {
		names = append(names, field.Name)
	}
	rows, err := pgx.CollectRows(result, func(row pgx.CollectableRow) ([]any, error) { return row.Values() })
	if err == nil {
		want.Check(t, names, rows)
	}
	return err
}
