package peer

import (
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/hengedb/henge/query/problem"
)

var (
	// ErrNotDelivered matches the error of a call that certainly reached no handler.
	ErrNotDelivered = errors.New("the request was not delivered")
	// ErrRetired matches the error of a call from a node that its cluster has retired.
	ErrRetired = errors.New("this node was retired from its cluster")
)

// undelivered marks an error as ErrNotDelivered and keeps its text.
type undelivered struct{ error }

func (undelivered) Is(target error) bool { return target == ErrNotDelivered }

func (u undelivered) Unwrap() error { return u.error }

// failure is the body of an error. Its fields are named as in Druid's errors,
// because a client of a stopping node reads it too.
type failure struct {
	Kind    problem.Kind `json:"error"`
	Message string       `json:"errorMessage"`
}

// WriteError answers a peer request so that the caller gets err's kind and text.
func WriteError(w http.ResponseWriter, err error) {
	refuse(w, http.StatusInternalServerError, err)
}

// refuse answers with an error. A status other than 500 says that no handler ran.
func refuse(w http.ResponseWriter, status int, err error) {
	w.Header().Set("Content-Type", "application/json")
	if status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "1")
	}
	w.WriteHeader(status)
	// A write fails only if the caller has gone.
	_ = json.MarshalWrite(w, failure{Kind: problem.KindOf(err), Message: err.Error()}, jsontext.AllowInvalidUTF8(true))
}

// readError turns an answer that is not a success into an error.
func readError(response *http.Response) error {
	var body failure
	if err := ReadJSON(response.Body, &body); err != nil || body.Kind == "" {
		return fmt.Errorf("it answered %q, which is not what a Henge node of this version says", response.Status)
	}
	switch response.StatusCode {
	case http.StatusInternalServerError:
		return problem.New(body.Kind, "%s", body.Message)
	case http.StatusGone:
		return undelivered{ErrRetired}
	}
	return undelivered{errors.New(body.Message)}
}

// WriteJSON answers a peer request with a small message.
func WriteJSON[Message any](w http.ResponseWriter, message Message) {
	body, err := json.Marshal(message, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		WriteError(w, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(body) // fails only if the caller has gone
}

// ReadJSON reads a small message, ignoring fields that a newer node has added.
func ReadJSON[Message any](r io.Reader, message *Message) error {
	if err := json.UnmarshalRead(io.LimitReader(r, maxMessageBytes), message); err != nil {
		return fmt.Errorf("reading a message from another node: %w", err)
	}
	return nil
}

// Answer makes a handler of a function whose result is a small message, for Ask.
func Answer[Message any](serve func(*http.Request) (Message, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if message, err := serve(r); err != nil {
			WriteError(w, err)
		} else {
			WriteJSON(w, message)
		}
	})
}
