package cli

import (
	"net/http/httptest"
	"strings"
	"testing"
)

func TestSecretsStayOffTheOpenNetwork(t *testing.T) {
	for server, private := range map[string]bool{
		"localhost:1": true, "http://[::1]:1": true, "https://lake.example": true,
		"lake.example": false, "http://localhost.example": false, "http://192.0.2.1": false,
	} {
		c, err := newClient(server, "")
		if err != nil {
			t.Fatal(err)
		}
		if err := c.checkPrivate("the token"); (err == nil) != private {
			t.Errorf("%s: got %v", server, err)
		}
	}
}

func TestPlainHTTPToAServerWithTLSNamesTheFix(t *testing.T) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	_, _, stderr := run(t, "user", "list", "--server", server.Listener.Addr().String())
	if !strings.Contains(stderr, "takes only TLS: name it as https://") {
		t.Errorf("got %q", stderr)
	}
}
