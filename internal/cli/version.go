package cli

import (
	"net/http"
	"runtime/debug"

	"github.com/spf13/cobra"

	"tarn/internal/api/rest"
)

// version is the tag or commit that the Go toolchain stamped on this binary.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

func newVersionCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print this program's version and, with --server, the server's",
		Args:  takes(0, 0),
		RunE: g.withClient(func(cmd *cobra.Command, c *client, _ []string) error {
			var server rest.Version
			if g.chosenServer() != "" {
				if err := c.call(cmd.Context(), http.MethodGet, "/version", nil, &server); err != nil {
					return err
				}
			}
			result := struct {
				Version string `json:"version"`
				Server  string `json:"serverVersion,omitempty"`
			}{version(), server.Version}
			return g.report(cmd, result, func(p *printer) {
				p.linef("tarn %s", result.Version)
				if result.Server != "" {
					p.linef("server %s", result.Server)
				}
			})
		}),
	}
}
