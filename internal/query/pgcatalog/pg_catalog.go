package pgcatalog

import (
	"context"
	"maps"
	"slices"
)

// catalogRelations defines pg_catalog. Tarn's functions read the relations
// named pg_tarn_*, which hold what PostgreSQL computes or keeps elsewhere.
var catalogRelations = withEmpty(emptyCatalogRelations, map[string]definition{
	"pg_database": {
		columns: `oid BIGINT, datname VARCHAR, datdba BIGINT = 10, encoding INT = 6, datlocprovider VARCHAR = 'c',
			datistemplate BOOL = false, datallowconn BOOL = true, datconnlimit INT = -1, dattablespace BIGINT = 1663,
			datcollate VARCHAR = 'C', datctype VARCHAR = 'C', daticulocale VARCHAR = NULL,
			datcollversion VARCHAR = NULL, datacl VARCHAR[] = NULL`,
		rows: databaseRows,
	},
	"pg_namespace": {
		columns: `oid BIGINT, nspname VARCHAR, nspowner BIGINT = 10, nspacl VARCHAR[] = NULL`,
		rows:    perSchema(func(_ *snapshot, name string, oid uint32) row { return row{oid, name} }),
	},
	"pg_class": {
		columns: `oid BIGINT, relname VARCHAR, relnamespace BIGINT, reltype BIGINT = 0, reloftype BIGINT = 0,
			relowner BIGINT = 10, relam BIGINT = 0, relfilenode BIGINT = 0, reltablespace BIGINT = 0,
			relpages INT = 0, reltuples FLOAT = -1, relallvisible INT = 0, reltoastrelid BIGINT = 0,
			relhasindex BOOL = false, relisshared BOOL = false, relpersistence VARCHAR = 'p', relkind VARCHAR,
			relchecks SMALLINT = 0, relhasrules BOOL = false, relhastriggers BOOL = false,
			relhassubclass BOOL = false, relrowsecurity BOOL = false, relforcerowsecurity BOOL = false,
			relispopulated BOOL = true, relreplident VARCHAR = 'd', relispartition BOOL = false,
			relacl VARCHAR[] = NULL, reloptions VARCHAR[] = NULL, relpartbound VARCHAR = NULL`,
		rows: perTable(func(_ *snapshot, t *table, emit func(row)) {
			emit(row{t.oid, t.Name, t.schemaOID, choose(t.View, "v", "r")})
		}),
	},
	"pg_attribute": {
		columns: `attrelid BIGINT, attname VARCHAR, atttypid BIGINT, attstattarget INT = -1, attlen SMALLINT,
			attnum SMALLINT, attndims INT, atttypmod INT, attstorage VARCHAR = 'p', attcompression VARCHAR = '',
			attnotnull BOOL, atthasdef BOOL = false, atthasmissing BOOL = false, attidentity VARCHAR = '',
			attgenerated VARCHAR = '', attisdropped BOOL = false, attislocal BOOL = true, attinhcount INT = 0,
			attcollation BIGINT, attacl VARCHAR[] = NULL, attoptions VARCHAR[] = NULL,
			attfdwoptions VARCHAR[] = NULL`,
		rows: perDescription(attributeRows),
	},
	"pg_description": {
		columns: `objoid BIGINT, classoid BIGINT = 1259, objsubid INT, description VARCHAR`,
		rows:    perDescription(commentRows),
	},
	"pg_type": {
		columns: `oid BIGINT, typname VARCHAR, typnamespace BIGINT = 11, typowner BIGINT = 10, typlen SMALLINT,
			typbyval BOOL = typlen BETWEEN 1 AND 8, typtype VARCHAR = 'b', typcategory VARCHAR,
			typisdefined BOOL = true, typdelim VARCHAR = chr(44), typrelid BIGINT = 0, typelem BIGINT,
			typarray BIGINT, typinput VARCHAR, typnotnull BOOL = false, typbasetype BIGINT = 0, typtypmod INT = -1,
			typndims INT = 0, typcollation BIGINT, typdefault VARCHAR = NULL, typacl VARCHAR[] = NULL`,
		rows: perSession(typeRows),
	},
	"pg_tables": {
		columns: `schemaname VARCHAR, tablename VARCHAR, tableowner VARCHAR, tablespace VARCHAR = NULL,
			hasindexes BOOL = false, hasrules BOOL = false, hastriggers BOOL = false, rowsecurity BOOL = false`,
		rows: perTable(func(s *snapshot, t *table, emit func(row)) {
			if !t.View {
				emit(row{t.Schema, t.Name, s.session.User})
			}
		}),
	},
	"pg_views": {
		columns: `schemaname VARCHAR, viewname VARCHAR, viewowner VARCHAR, definition VARCHAR`,
		rows: perDescription(func(s *snapshot, t *table, emit func(row)) {
			if t.View {
				emit(row{t.Schema, t.Name, s.session.User, orNull(t.Definition)})
			}
		}),
	},
	"pg_roles": {
		columns: `rolname VARCHAR, rolsuper BOOL = false, rolinherit BOOL = true, rolcreaterole BOOL = false,
			rolcreatedb BOOL = true, rolcanlogin BOOL = true, rolreplication BOOL = false, rolconnlimit INT = -1,
			rolvaliduntil TIMESTAMPTZ = NULL, rolbypassrls BOOL = false, rolconfig VARCHAR[] = NULL, oid BIGINT`,
		rows: perSession(func(s *snapshot, emit func(row)) { emit(row{s.session.User, ownerOID}) }),
	},
	"pg_user": {
		columns: `usename VARCHAR, usesysid BIGINT, usecreatedb BOOL = true, usesuper BOOL = false`,
		rows:    perSession(func(s *snapshot, emit func(row)) { emit(row{s.session.User, ownerOID}) }),
	},
	"pg_settings": {
		columns: `name VARCHAR, setting VARCHAR, unit VARCHAR = NULL, context VARCHAR = 'user',
			vartype VARCHAR = 'string', source VARCHAR = 'session', boot_val VARCHAR = NULL`,
		rows: perSession(func(s *snapshot, emit func(row)) {
			for _, name := range slices.Sorted(maps.Keys(s.session.Settings)) {
				emit(row{name, s.session.Settings[name]})
			}
		}),
	},
	"pg_tablespace": {
		columns: `oid BIGINT = 1663, spcname VARCHAR, spcowner BIGINT = 10, spcacl VARCHAR[] = NULL,
			spcoptions VARCHAR[] = NULL`,
		rows: perSession(func(_ *snapshot, emit func(row)) { emit(row{"pg_default"}) }),
	},
	"pg_tarn_names": {
		columns: `oid BIGINT, schema_name VARCHAR, table_name VARCHAR, visible BOOL`,
		rows:    nameRows,
	},
	"pg_tarn_definitions": {
		columns: `oid BIGINT, definition VARCHAR`,
		rows: perDescription(func(_ *snapshot, t *table, emit func(row)) {
			if t.View {
				emit(row{t.oid, orNull(t.Definition)})
			}
		}),
	},
	"pg_tarn_types": {
		columns: `oid BIGINT, short_name VARCHAR, sql_name VARCHAR, base_name VARCHAR, suffix VARCHAR`,
		rows: perSession(func(_ *snapshot, emit func(row)) {
			for _, t := range allTypes() {
				suffix := choose(t.IsArray(), "[]", "")
				emit(row{t.OID, t.base.name + suffix, t.SQLName(), t.base.sqlName, suffix})
			}
		}),
	},
})

func databaseRows(ctx context.Context, s *snapshot, emit func(row)) error {
	names, err := s.source.Databases(ctx)
	oids := assignOIDs("database", names)
	for _, name := range names {
		emit(row{oids[name], name})
	}
	return err
}

func attributeRows(_ *snapshot, t *table, emit func(row)) {
	for i, column := range t.Columns {
		pg := TypeOf(column.Type)
		dimensions := choose(pg.IsArray(), 1, 0)
		emit(row{t.oid, column.Name, pg.OID, pg.Size(), i + 1, dimensions, pg.Modifier, column.NotNull, pg.collation()})
	}
}

func commentRows(_ *snapshot, t *table, emit func(row)) {
	if comment := t.comment(); comment != "" {
		emit(row{t.oid, 0, comment})
	}
	for i, column := range t.Columns {
		if column.Comment != "" {
			emit(row{t.oid, i + 1, column.Comment})
		}
	}
}

func typeRows(_ *snapshot, emit func(row)) {
	for _, t := range allTypes() {
		if t.IsArray() {
			emit(row{t.OID, t.name(), t.Size(), "A", t.base.oid, 0, "array_in", t.collation()})
		} else {
			emit(row{t.OID, t.name(), t.Size(), t.base.category, 0, t.base.arrayOID, t.name() + "in", t.collation()})
		}
	}
}

// nameRows marks a table as visible if its bare name reaches it through the search path.
func nameRows(ctx context.Context, s *snapshot, emit func(row)) error {
	tables, err := s.namedTables(ctx)
	nearest := map[string]int{}
	for _, t := range tables {
		place := slices.Index(s.session.SearchPath, t.Schema)
		if best, seen := nearest[t.Name]; place >= 0 && (!seen || place < best) {
			nearest[t.Name] = place
		}
	}
	for _, t := range tables {
		place, seen := nearest[t.Name]
		emit(row{t.oid, t.Schema, t.Name, seen && s.session.SearchPath[place] == t.Schema})
	}
	return err
}

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
