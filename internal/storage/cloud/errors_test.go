package cloud

import (
	"context"
	"errors"
	"net"
	"testing"

	"tarn/internal/storage"
)

func TestATimeoutWhileConnectingIsAnOutage(t *testing.T) {
	timeout := &net.OpError{Op: "dial", Err: context.DeadlineExceeded}
	if err := unanswered(timeout); !errors.Is(err, storage.ErrUnavailable) {
		t.Errorf("the dialer's timeout: %v", err)
	}
	if err := unanswered(context.DeadlineExceeded); errors.Is(err, storage.ErrUnavailable) {
		t.Errorf("the caller's deadline: %v", err)
	}
}
