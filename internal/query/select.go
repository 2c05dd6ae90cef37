package query

import (
	"context"
	"errors"
	"slices"

	"tarn/internal/query/ast"
	"tarn/internal/query/pgcatalog"
	"tarn/internal/schema"
)

// selection is a query, which the engine runs.
type selection struct{ sql string }

func (s *session) parse(ctx context.Context, sql string) (ast.Node, error) {
	return s.engine.Parse(ctx, s.who, sql)
}

// rewritePostgres replaces what only PostgreSQL understands.
func (s *session) rewritePostgres(ctx context.Context, tree ast.Node) error {
	_, err := pgcatalog.Rewrite(tree, s.pgSession(), func(sql string) (ast.Node, error) { return s.parse(ctx, sql) })
	if errors.Is(err, pgcatalog.ErrTooComplex) {
		return Errorf(StatementTooComplex, "%v", err)
	}
	return err
}

func (s *session) pgSession() pgcatalog.Session {
	return pgcatalog.Session{
		User: s.who.Name, Database: s.database, SearchPath: s.namespace().searchPath, Settings: s.Settings(),
	}
}

// parameterTypes returns a type for each parameter, which is its hint or else the zero Type.
func (q selection) parameterTypes(ctx context.Context, s *session, hints []schema.Type) ([]schema.Type, error) {
	tree, err := s.parse(ctx, q.sql)
	if err != nil {
		return nil, err
	}
	count, err := countParameters(tree)
	types := make([]schema.Type, max(count, len(hints)))
	copy(types, hints)
	return types, err
}

func isUnknown(t schema.Type) bool { return t.Kind == "" }

func (q selection) describe(ctx context.Context, s *session, hints []schema.Type) (*Statement, error) {
	types, err := q.parameterTypes(ctx, s, hints)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(types, isUnknown) {
		inferred, err := q.describeAs(ctx, s, types)
		if err != nil {
			return nil, err
		}
		for i, t := range inferred.Params {
			if isUnknown(types[i]) {
				types[i] = t
			}
		}
	}
	// As in PostgreSQL, what nothing constrains is text. If text will not do, a number may.
	statement, err := q.describeAs(ctx, s, defaulting(types, schema.String))
	if err != nil && slices.ContainsFunc(types, isUnknown) {
		if numeric, numericErr := q.describeAs(ctx, s, defaulting(types, schema.BigInt)); numericErr == nil {
			return numeric, nil
		}
	}
	return statement, err
}

func defaulting(types []schema.Type, kind schema.Kind) []schema.Type {
	types = slices.Clone(types)
	for i, t := range types {
		if isUnknown(t) {
			types[i] = schema.Of(kind)
		}
	}
	return types
}

// describeAs describes q, given the types of some of its parameters. It opens no file.
func (q selection) describeAs(ctx context.Context, s *session, types []schema.Type) (*Statement, error) {
	b := s.newBinder(emptyListing{})
	sql, err := b.bind(ctx, q.sql, walker{b, s.namespace(), true}, &parameters{types: types})
	if err != nil {
		return nil, err
	}
	statement, err := s.engine.Describe(ctx, s.who, b.job(sql, nil))
	if err != nil {
		return nil, err
	}
	inferred := statement.Params
	statement.Params = slices.Clone(types)
	for i := range min(len(types), len(inferred)) {
		if isUnknown(types[i]) {
			statement.Params[i] = inferred[i]
		}
	}
	return statement, nil
}

func (q selection) execute(ctx context.Context, s *session, hints []schema.Type, args []any) (Rows, error) {
	return q.run(ctx, s, "", hints, args)
}

// maxRebinds is how often a statement starts again because a table moved as its files were listed.
const maxRebinds = 3

// run runs q with a prefix, such as EXPLAIN.
func (q selection) run(ctx context.Context, s *session, prefix string, hints []schema.Type, args []any) (Rows, error) {
	params, err := q.parameters(ctx, s, hints, args)
	if err != nil {
		return nil, err
	}
	for rebinds := 0; ; rebinds++ {
		b := s.newBinder(listing{s})
		sql, err := b.bind(ctx, q.sql, walker{b, s.namespace(), false}, params)
		if err != nil {
			return nil, err
		}
		job, err := b.jobOverFiles(ctx, sql)
		if hasCode(err, SerializationFailure) && rebinds < maxRebinds {
			continue
		} else if err != nil {
			return nil, err
		}
		job.SQL = prefix + job.SQL
		return s.engine.Run(ctx, s.who, job)
	}
}

func (q selection) parameters(ctx context.Context, s *session, hints []schema.Type, args []any) (*parameters, error) {
	types, err := q.parameterTypes(ctx, s, hints)
	if err != nil {
		return nil, err
	}
	if len(args) < len(types) {
		return nil, Errorf(UndefinedParameter, "there is no parameter $%d", len(args)+1)
	} else if len(args) > len(types) {
		return nil, Errorf(ProtocolViolation, "the statement takes %d parameters, but got %d", len(types), len(args))
	}
	for i, t := range types {
		if isUnknown(t) {
			types[i] = typeOfValue(args[i])
		}
	}
	if slices.ContainsFunc(types, isUnknown) {
		statement, err := q.describe(ctx, s, types)
		if err != nil {
			return nil, err
		}
		types = statement.Params
	}
	return &parameters{types: types, values: args}, nil
}
