package api

import (
	"net/http"
	"net/url"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hengedb/henge/api/reply"
	"github.com/hengedb/henge/node/push"
	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/raftfsm"
)

func (s server) getSchema(w http.ResponseWriter, r *http.Request) error {
	state, err := s.metadata(w, r)
	if err != nil {
		return err
	}
	schema := state.Schema(r.PathValue("name"))
	if schema.Version == 0 {
		return problem.New(problem.NotFound, "datasource %q has no schema for pushes; PUT one, or push rows to have one discovered", r.PathValue("name"))
	}
	reply.JSON(w, r, http.StatusOK, jsontext.Value(schema.JSON))
	return nil
}

func (s server) putSchema(w http.ResponseWriter, r *http.Request) error {
	body, err := readBody(w, r, "a schema", maxSchemaBytes)
	if err != nil {
		return err
	}
	stored, err := s.node.Pushes().SetSchema(r.Context(), r.PathValue("name"), body)
	if err != nil {
		return err
	}
	reply.JSON(w, r, http.StatusOK, jsontext.Value(stored))
	return nil
}

type pushBody struct {
	Result raftfsm.Answer `json:"result"`
}

func (s server) pushRows(w http.ResponseWriter, r *http.Request) (err error) {
	request := push.Request{DataSource: r.PathValue("name"), ContentType: r.Header.Get("Content-Type"), Length: r.ContentLength}
	if keys := r.Header.Values("Idempotency-Key"); len(keys) == 1 && keys[0] != "" {
		request.Key = keys[0]
	} else if len(keys) > 0 {
		// Its sender believes that a retry is safe, and it would not be.
		return problem.New(problem.Invalid, "the Idempotency-Key header must be given once, and not be empty")
	}
	if request.MaxParseExceptions, err = maxParseExceptions(r.URL.RawQuery); err != nil {
		return err
	}
	if request.Body, err = openBody(w, r); err != nil {
		return err
	}
	answer, err := s.node.Pushes().Push(r.Context(), request)
	if err != nil {
		return err
	}
	reply.JSON(w, r, http.StatusOK, pushBody{answer})
	return nil
}

func maxParseExceptions(rawQuery string) (int, error) {
	const name = "maxParseExceptions"
	parameters, err := url.ParseQuery(rawQuery)
	if err != nil {
		return 0, problem.New(problem.Invalid, "the URL's parameters: %w", err)
	}
	for given := range parameters {
		if given != name && given != "pretty" {
			return 0, problem.New(problem.Invalid, "a push has no parameter %q; it takes %s and pretty", given, name)
		}
	}
	if !parameters.Has(name) {
		return 0, nil
	}
	limit, err := strconv.Atoi(parameters.Get(name))
	if err != nil || limit < 0 {
		return 0, problem.New(problem.Invalid, "%s must be a whole number, 0 or more, not %q", name, parameters.Get(name))
	}
	return limit, nil
}
