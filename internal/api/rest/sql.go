package rest

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"

	"tarn/internal/auth"
	"tarn/internal/query"
	"tarn/internal/query/render"
	"tarn/internal/schema"
)

const ndjson = "application/x-ndjson"

func (a *api) describeSQL(op *huma.Operation) {
	event := a.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[SQLEvent](), true, "")
	op.Responses = map[string]*huma.Response{"200": {
		Description: "One event on each line. The script succeeded only if the last is of the type 'end'.",
		Content:     map[string]*huma.MediaType{ndjson: {Schema: event}},
	}}
}

func (a *api) runSQL(
	ctx context.Context, who auth.Principal, in *struct{ Body SQLRequest },
) (*huma.StreamResponse, error) {
	return &huma.StreamResponse{Body: func(call huma.Context) {
		_, w := humago.Unwrap(call)
		out := &eventStream{w: w, encoder: json.NewEncoder(w), text: in.Body.Text}
		out.encoder.SetEscapeHTML(false)
		w.Header().Set("Content-Type", ndjson)
		// A last write fails only if the client has gone.
		switch err := a.runScript(ctx, who, in.Body, out); {
		case err == nil:
			_ = out.send(SQLEvent{Type: EventEnd})
		case out.started:
			_ = out.send(SQLEvent{Type: EventError, Error: a.problem(ctx, err)})
		default:
			problem := a.problem(ctx, err)
			w.Header().Set("Content-Type", "application/problem+json")
			w.WriteHeader(problem.Status)
			_ = out.encoder.Encode(problem)
		}
	}}, nil
}

// runScript stops when ctx ends, as it does when the client disconnects.
func (a *api) runScript(ctx context.Context, who auth.Principal, request SQLRequest, out *eventStream) error {
	statements, err := query.Split(request.SQL)
	if err != nil {
		return err
	}
	session, err := a.service.OpenSession(ctx, who, query.SessionOptions{Database: request.Database})
	if err != nil {
		return err
	}
	defer session.Close()
	for _, statement := range statements {
		if err := out.run(ctx, session, statement); err != nil {
			return err
		}
	}
	return nil
}

// eventStream writes the results of one script.
type eventStream struct {
	w       http.ResponseWriter
	encoder *json.Encoder
	text    bool
	started bool // so the status can no longer change
}

func (s *eventStream) send(event SQLEvent) error {
	s.started = true
	return s.encoder.Encode(event)
}

func (s *eventStream) run(ctx context.Context, session query.Session, statement string) error {
	rows, err := session.Execute(ctx, statement, nil, nil)
	if err != nil {
		return err
	}
	defer rows.Close()
	if rows.Columns() != nil {
		if err := s.sendRows(rows, session.Settings()["TimeZone"]); err != nil {
			return err
		}
	}
	if err := s.send(SQLEvent{Type: EventComplete, Command: rows.Command()}); err != nil {
		return err
	}
	return http.NewResponseController(s.w).Flush()
}

func (s *eventStream) sendRows(rows query.Rows, timeZone string) error {
	// Most failures show by the first row, and can then still have a status of their own.
	row, err := rows.Next()
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	columns, zone := rows.Columns(), render.Zone(timeZone)
	header := SQLEvent{Type: EventColumns}
	for _, c := range columns {
		header.Columns = append(header.Columns, Column{Name: c.Name, Type: c.Type.String()})
	}
	if err := s.send(header); err != nil {
		return err
	}
	values := make([]json.RawMessage, len(columns))
	for ; err == nil; row, err = rows.Next() {
		for i, value := range row {
			t := columns[i].Type
			if s.text && value != nil {
				t, value = schema.Of(schema.String), string(render.AppendText(values[i][:0], t, value, zone))
			}
			values[i] = render.AppendJSON(values[i][:0], t, value, zone)
		}
		if err := s.send(SQLEvent{Type: EventRow, Values: values}); err != nil {
			return err
		}
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
