package hms

import (
	"context"

	hive "github.com/beltran/gohive/hive_metastore"

	"tarn/internal/catalog"
	"tarn/internal/metastore/hive/hivewire"
)

var functionMethods = map[string]method{
	"get_function":      handle((*session).getFunction, meta, noSuchObject),
	"get_functions":     handle((*session).getFunctions, meta),
	"get_functions_req": handle((*session).getFunctionsReq, meta),
	"get_all_functions": handle((*session).getAllFunctions, meta),
	"create_function":   handle((*session).createFunction, alreadyExists, invalidObject, meta, noSuchObject),
	"alter_function":    handle((*session).alterFunction, invalidOperation, meta),
	"drop_function":     handle((*session).dropFunction, noSuchObject, meta),
}

func (s *session) getFunction(ctx context.Context, db, name string) (*hive.Function, error) {
	f, err := s.svc.Function(ctx, s.who, objectName(db, name))
	return hivewire.EncodeFunction(f), err
}

func (s *session) getFunctions(ctx context.Context, db, pattern string) ([]string, error) {
	found, err := s.getFunctionsReq(ctx, &getFunctionsRequest{Database: db, Pattern: pattern})
	return found.Names, err
}

func (s *session) getFunctionsReq(ctx context.Context, r *getFunctionsRequest) (getFunctionsResponse, error) {
	var found getFunctionsResponse
	functions, err := s.svc.Functions(ctx, s.who, hivewire.DatabaseName(r.Catalog, r.Database))
	matches := catalog.NamePattern(r.Pattern)
	for _, f := range functions {
		switch {
		case !matches(f.Name.Name):
		case trueIfAbsent(r.NamesOnly):
			found.Names = append(found.Names, f.Name.Name)
		default:
			found.Functions = append(found.Functions, hivewire.EncodeFunction(f))
		}
	}
	return found, err
}

func (s *session) getAllFunctions(ctx context.Context) (all only[[]*hive.Function], err error) {
	databases, err := s.svc.Databases(ctx, s.who)
	if err != nil {
		return all, err
	}
	for _, db := range databases {
		functions, err := s.svc.Functions(ctx, s.who, db.Name)
		if err != nil {
			return all, err
		}
		all.Value = append(all.Value, hivewire.Each(functions, hivewire.EncodeFunction)...)
	}
	return all, nil
}

func (s *session) createFunction(ctx context.Context, f *hive.Function) error {
	return s.svc.CreateFunction(ctx, s.who, hivewire.DecodeFunction(f))
}

func (s *session) alterFunction(ctx context.Context, db, name string, f *hive.Function) error {
	return s.svc.AlterFunction(ctx, s.who, objectName(db, name), hivewire.DecodeFunction(f))
}

func (s *session) dropFunction(ctx context.Context, db, name string) error {
	return s.svc.DropFunction(ctx, s.who, objectName(db, name))
}
