package rest

import (
	"context"

	"github.com/danielgtaylor/huma/v2"

	"tarn/internal/auth"
	"tarn/internal/sparkconf"
)

// SparkConf is what connects Spark to the server's metastore. Its JSON names are public.
type SparkConf struct {
	Settings map[string]string `json:"settings" doc:"Never a password."`
	Notes    []string          `json:"notes" nullable:"false" doc:"What else must be done, which no setting can do."`
}

type sparkConfRequest struct {
	Env string `query:"env" enum:"emr,emr-serverless,glue,kubernetes" doc:"Where Spark runs."`

	host string
}

// Resolve implements huma.Resolver.
func (r *sparkConfRequest) Resolve(call huma.Context) []error {
	r.host = calledHost(call)
	return nil
}

func (a *api) getSparkConf(ctx context.Context, who auth.Principal, in *sparkConfRequest) (*reply[SparkConf], error) {
	conf, err := a.service.SparkConf(ctx, who, in.host, sparkconf.Env(in.Env))
	return replyWith(SparkConf(conf)), err
}
