package cli

import (
	"cmp"
	"errors"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"tarn/internal/catalog"
	"tarn/internal/demo"
	"tarn/internal/server"
)

func newServeCommand() *cobra.Command {
	var withDemo bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the metastore, SQL and the REST API",
		Long: "Run the metastore, SQL and the REST API.\n\n" +
			"Each setting is also a variable (--data-dir is TARN_DATA_DIR) and a key of the --config file (dataDir).\n" +
			"Flags beat variables, which beat the file.",
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error { return serve(cmd, withDemo) },
	}
	flags := cmd.Flags()
	flags.String("config", "", "YAML `FILE` of settings (TARN_CONFIG)")
	flags.BoolVar(&withDemo, "demo", false, "add the sample database \""+demo.Database+"\"")
	for _, s := range server.Settings {
		if s.Switch {
			flags.Bool(s.Flag(), s.Default == "true", s.Usage)
		} else {
			flags.String(s.Flag(), s.Default, s.Usage)
		}
	}
	return cmd
}

func loadConfig(cmd *cobra.Command) (*server.Config, error) {
	given := map[string]string{}
	for _, s := range server.Settings {
		if flag := cmd.Flags().Lookup(s.Flag()); flag.Changed {
			given[s.Flag()] = flag.Value.String()
		}
	}
	return server.LoadConfig(configFile(cmd), given, os.Getenv)
}

func configFile(cmd *cobra.Command) string {
	return cmp.Or(cmd.Flags().Lookup("config").Value.String(), os.Getenv("TARN_CONFIG"))
}

func serve(cmd *cobra.Command, withDemo bool) (err error) {
	cfg, err := loadConfig(cmd)
	if err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: cfg.LogLevel}))
	s, err := server.Open(cmd.Context(), cfg, version(), log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	if withDemo {
		if err := demo.Install(cmd.Context(), s.Catalog, s.Storage); err != nil {
			return err
		}
	}
	p := newPrinter(cmd.OutOrStdout())
	printWelcome(p, s, cfg, withDemo)
	if err := p.flush(); err != nil {
		return err
	}
	return s.Run(cmd.Context())
}

func printWelcome(p *printer, s *server.Server, cfg *server.Config, withDemo bool) {
	database, example := catalog.DefaultDatabase, `\l`
	if withDemo {
		database, example = demo.Database, demo.Query
	}
	sqlURL := "postgresql://" + s.SQLAddr() + "/" + database
	p.linef("Tarn %s", version())
	p.linef("  Thrift  thrift://%s", s.ThriftAddr())
	p.linef("  SQL     %s", sqlURL)
	p.linef("  HTTP    http://%s", s.HTTPAddr())
	p.linef("  Data    %s", cfg.DataDir)
	p.linef("  Tables  %s", cfg.Warehouse)
	p.linef("")
	p.linef("Connect Spark:")
	p.linef(`  pyspark --conf spark.sql.catalogImplementation=hive \`)
	p.linef("          --conf spark.hadoop.hive.metastore.uris=thrift://%s", s.ThriftAddr())
	p.linef("Connect psql:")
	p.linef("  psql %s -c '%s'", sqlURL, example)
	p.linef("")
	p.linef("Ready. Press Ctrl-C to stop.")
}
