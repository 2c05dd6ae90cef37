package service

import (
	"cmp"
	"context"

	"tarn/internal/auth"
	"tarn/internal/query"
)

// OpenSession starts a SQL session, which the caller must close.
func (s *Service) OpenSession(
	ctx context.Context, who auth.Principal, opts query.SessionOptions,
) (query.Session, error) {
	if err := s.authorize(who, read, cmp.Or(opts.Database, query.DefaultDatabase)); err != nil {
		return nil, query.Errorf(query.InsufficientPrivilege, "%v", err)
	}
	return s.sql.OpenSession(ctx, who, opts)
}
