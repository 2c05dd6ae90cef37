package cli

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tarn/internal/catalog/catalogtest"
)

func TestOnlyAWholeDownloadReplacesABackup(t *testing.T) {
	var backup bytes.Buffer
	if err := catalogtest.New(t).State.Backup(t.Context(), &backup, true); err != nil {
		t.Fatal(err)
	}
	whole, dir := backup.Bytes(), t.TempDir()
	path := filepath.Join(dir, "backup.gz")
	for _, c := range []struct {
		sent   []byte
		status int
		says   string
	}{{whole, 0, "only Tarn's own state"}, {whole[:len(whole)/2], exitFailure, "cut short"}} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = w.Write(c.sent)
		}))
		var out strings.Builder
		status := Main(t.Context(), []string{"backup", path, "--server", server.URL}, nil, &out, &out)
		server.Close()
		if status != c.status || !strings.Contains(out.String(), c.says) {
			t.Errorf("got status %d and %q, want %d and %q", status, out.String(), c.status, c.says)
		}
		saved, _ := os.ReadFile(path)
		if files, _ := os.ReadDir(dir); len(files) != 1 || !bytes.Equal(saved, whole) {
			t.Errorf("the directory holds %v, want only the whole backup", files)
		}
	}
}

func TestABackupIntoNoDirectoryNamesTheFix(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "backup.gz")
	if _, _, stderr := run(t, "backup", path); !strings.Contains(stderr, "cannot write "+path) {
		t.Errorf("got %q", stderr)
	}
}
