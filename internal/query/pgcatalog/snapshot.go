package pgcatalog

import (
	"cmp"
	"context"
	"hash/fnv"
	"maps"
	"math"
	"slices"
	"strings"
)

// The OIDs that PostgreSQL fixes, and that clients write into their queries.
const (
	ownerOID           = 10
	catalogSchemaOID   = 11
	informationOID     = 12000
	classRelationOID   = 1259
	defaultCollation   = 100
	firstAssignableOID = 16384
)

// relationOIDs holds the system relations that clients name in a cast to regclass.
var relationOIDs = map[string]int{
	"pg_tablespace": 1213, "pg_type": 1247, "pg_attribute": 1249, "pg_proc": 1255, "pg_class": classRelationOID,
	"pg_database": 1262, "pg_constraint": 2606, "pg_namespace": 2615, "pg_trigger": 2620, "pg_extension": 3079,
}

// assignOIDs gives each name an OID made from its hash, so that an object keeps
// its OID across connections, restarts and replicas with nothing stored. Where
// two names collide, the later in sort order takes the next free number.
func assignOIDs(kind string, names []string) map[string]uint32 {
	const span = math.MaxInt32 - firstAssignableOID // many clients read an OID as a signed integer
	oids := make(map[string]uint32, len(names))
	taken := make(map[uint32]bool, len(names))
	for _, name := range slices.Sorted(slices.Values(names)) {
		hash := fnv.New32a()
		_, _ = hash.Write([]byte(kind + "\x00" + name)) // a hash never fails
		slot := hash.Sum32() % span
		for taken[slot] {
			slot = (slot + 1) % span
		}
		taken[slot] = true
		oids[name] = firstAssignableOID + slot
	}
	return oids
}

// snapshot reads one database from the source, in stages, as far as it is asked.
type snapshot struct {
	source   Source
	session  Session
	database string

	schemaOIDs map[string]uint32
	tables     []*table
	described  bool
}

// table is a table with its OIDs. Its description is filled in by describedTables.
type table struct {
	Description
	oid, schemaOID uint32
}

func (t Table) key() string { return t.Schema + "\x00" + t.Name }

// comment leads with the reason that a table cannot be queried, so that every client shows it.
func (t *table) comment() string {
	if t.Unavailable == "" {
		return t.Comment
	}
	return strings.TrimSpace("Not available in SQL: " + t.Unavailable + "\n" + t.Comment)
}

func (s *snapshot) schemas(ctx context.Context) (map[string]uint32, error) {
	if s.schemaOIDs == nil {
		names, err := s.source.Schemas(ctx, s.database)
		if err != nil {
			return nil, err
		}
		s.schemaOIDs = assignOIDs("schema", names)
		s.schemaOIDs[catalogSchema], s.schemaOIDs[informationSchema] = catalogSchemaOID, informationOID
	}
	return s.schemaOIDs, nil
}

func (s *snapshot) namedTables(ctx context.Context) ([]*table, error) {
	if s.tables != nil {
		return s.tables, nil
	}
	schemaOIDs, err := s.schemas(ctx)
	if err != nil {
		return nil, err
	}
	listed, err := s.source.Tables(ctx, s.database)
	if err != nil {
		return nil, err
	}
	keys := make([]string, len(listed))
	for i, t := range listed {
		keys[i] = t.key()
	}
	oids := assignOIDs("table", keys)
	s.tables = make([]*table, len(listed))
	for i, t := range listed {
		s.tables[i] = &table{Description: Description{Table: t}, oid: oids[keys[i]], schemaOID: schemaOIDs[t.Schema]}
	}
	slices.SortFunc(s.tables, func(a, b *table) int {
		return cmp.Or(cmp.Compare(a.Schema, b.Schema), cmp.Compare(a.Name, b.Name))
	})
	return s.tables, nil
}

func (s *snapshot) describedTables(ctx context.Context) ([]*table, error) {
	tables, err := s.namedTables(ctx)
	if err != nil || s.described {
		return tables, err
	}
	names := make([]Table, len(tables))
	byKey := make(map[string]*table, len(tables))
	for i, t := range tables {
		names[i], byKey[t.key()] = t.Table, t
	}
	descriptions, err := s.source.Describe(ctx, s.database, names)
	if err != nil {
		return nil, err
	}
	for _, d := range descriptions {
		if t := byKey[d.key()]; t != nil {
			t.Description = d
		}
	}
	s.described = true
	return tables, nil
}

type rowsFunc = func(ctx context.Context, s *snapshot, emit func(row)) error

// perSession makes rows that need nothing from the source.
func perSession(rows func(s *snapshot, emit func(row))) rowsFunc {
	return func(_ context.Context, s *snapshot, emit func(row)) error {
		rows(s, emit)
		return nil
	}
}

// perSchema makes one row for each schema.
func perSchema(rowOf func(s *snapshot, name string, oid uint32) row) rowsFunc {
	return func(ctx context.Context, s *snapshot, emit func(row)) error {
		oids, err := s.schemas(ctx)
		for _, name := range slices.Sorted(maps.Keys(oids)) {
			emit(rowOf(s, name, oids[name]))
		}
		return err
	}
}

// perTable makes rows from each table's name alone.
func perTable(rows func(s *snapshot, t *table, emit func(row))) rowsFunc {
	return eachOf((*snapshot).namedTables, rows)
}

// perDescription makes rows from each table's full description.
func perDescription(rows func(s *snapshot, t *table, emit func(row))) rowsFunc {
	return eachOf((*snapshot).describedTables, rows)
}

func eachOf(load func(*snapshot, context.Context) ([]*table, error), rows func(*snapshot, *table, func(row))) rowsFunc {
	return func(ctx context.Context, s *snapshot, emit func(row)) error {
		tables, err := load(s, ctx)
		for _, t := range tables {
			rows(s, t, emit)
		}
		return err
	}
}
