package rest

import (
	"context"

	"tarn/internal/auth"
)

// TrinoConf is what connects Trino to the server's metastore. Its JSON names are public.
type TrinoConf struct {
	Files map[string]string `json:"files" doc:"The text of each file for etc/catalog, by its name."`
	Notes []string          `json:"notes" nullable:"false" doc:"What else must be done, which the files cannot do."`
}

func (a *api) getTrinoConf(ctx context.Context, who auth.Principal, in *hostRequest) (*reply[TrinoConf], error) {
	conf, err := a.service.TrinoConf(ctx, who, in.host)
	return replyWith(TrinoConf(conf)), err
}
