package cli

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"tarn/internal/state"
)

func newBackupCommand(g *globals) *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Save a consistent copy of a running server's database",
		Long: `Save a consistent copy of a running server's database, which 'tarn restore'
loads into SQLite, PostgreSQL or MySQL. It holds no data file.

FILE is replaced only by a whole backup, and only you can read it.`,
		Args: takes(1, 1),
		RunE: g.withClient(func(cmd *cobra.Command, c *client, args []string) error {
			if old, err := os.Lstat(args[0]); args[0] == "" || args[0] == "-" || err == nil && !old.Mode().IsRegular() {
				return usagef("%q is not a regular file; name one, such as tarn.backup.gz", args[0])
			}
			var info state.BackupInfo
			err := replaceFile(args[0], func(file io.Writer) error {
				body, err := c.open(cmd.Context(), http.MethodGet, "/backup", nil)
				if err != nil {
					return err
				}
				defer body.Close()
				if info, err = state.VerifyBackup(io.TeeReader(body, file)); err != nil {
					return fmt.Errorf("nothing was saved; check the disk and the server's log: %w", err)
				}
				return nil
			})
			if err != nil {
				return err
			}
			return g.report(cmd, info, func(p *printer) { printBackup(p, "Saved", args[0], info) })
		}),
	}
}

// replaceFile makes path hold all that write writes, durably and for its owner only, or leaves it as it was.
func replaceFile(path string, write func(io.Writer) error) error {
	unwritable := func(err error) error {
		return fmt.Errorf("cannot write %s; name a file in a directory that you can write to: %w", path, err)
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return unwritable(err)
	}
	defer dir.Close()
	file, err := os.CreateTemp(dir.Name(), "."+filepath.Base(path)+".*.partial")
	if err != nil {
		return unwritable(err)
	}
	defer os.Remove(file.Name())
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	return dir.Sync()
}

func printBackup(p *printer, verb, path string, info state.BackupInfo) {
	holds := fmt.Sprintf("%s, %s and %s", count(info.Rows["tarn_databases"], "database"),
		count(info.Rows["tarn_tables"], "table"), count(info.Rows["tarn_partitions"], "partition"))
	if info.EntriesElsewhere {
		holds = "only Tarn's own state"
	}
	p.linef("%s %s: %s, as of %s.", verb, path, holds, info.Taken.Format(time.RFC3339))
	if info.EntriesElsewhere {
		p.linef("Databases, tables and partitions are in Glue or Hive, and not in this backup.")
	}
}
