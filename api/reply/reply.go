// Package reply writes JSON answers and Druid's error bodies.
package reply

import (
	"net/http"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Pretty reports whether the request asks for indented JSON, as Druid's ?pretty does.
func Pretty(r *http.Request) bool {
	return r.URL.RawQuery != "" && r.URL.Query().Has("pretty")
}

// JSON answers with a value.
func JSON(w http.ResponseWriter, r *http.Request, status int, value any) {
	write(w, status, value, Pretty(r))
}

func write(w http.ResponseWriter, status int, value any, pretty bool) {
	// An error may quote bytes of a request that are not UTF-8.
	options := []json.Options{jsontext.AllowInvalidUTF8(true), json.Deterministic(true)}
	if pretty {
		options = append(options, jsontext.WithIndent("  "))
	}
	body, err := json.Marshal(value, options...)
	if err != nil {
		Error(w, err)
		return
	}
	if pretty {
		body = append(body, '\n')
	}
	Bytes(w, status, body)
}

// Bytes answers with JSON that is already encoded.
func Bytes(w http.ResponseWriter, status int, body []byte) {
	MarkJSON(w)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	_, _ = w.Write(body) // It fails only if the client has gone.
}

// MarkJSON declares the body to be JSON, which no browser may take for a page.
func MarkJSON(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
}
