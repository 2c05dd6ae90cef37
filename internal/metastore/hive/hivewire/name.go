package hivewire

import (
	"strings"

	"tarn/internal/catalog"
)

// Catalog is the name of Hive's default catalog, which is the only one.
const Catalog = "hive"

// DatabaseName returns the catalog's name for a database, or a pattern of them.
// Since Hive 3 a client also names one of Hive's catalogs: beside the database,
// or before it as "@catalog#database". A name in any catalog but the default
// keeps that prefix, so that it is not found and cannot be created.
func DatabaseName(hiveCatalog, database string) string {
	if prefix, rest, found := strings.Cut(database, "#"); found && strings.HasPrefix(prefix, "@") {
		hiveCatalog, database = prefix[1:], rest
		if database == "!" { // the prefixed form of ""
			database = ""
		}
	}
	if hiveCatalog == "" || strings.EqualFold(hiveCatalog, Catalog) {
		return database
	}
	return "@" + hiveCatalog + "#" + database
}

// Name is DatabaseName for a table or function.
func Name(hiveCatalog, database, name string) catalog.Name {
	return catalog.Name{Database: DatabaseName(hiveCatalog, database), Name: name}
}
