package guard

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/hengedb/henge/query/problem"
)

// hosts is a set of allowed names.
type hosts map[string]bool

func newHosts(allowed []string) hosts {
	// HTTP/1.0 health checks send no Host, and no browser omits it.
	h := hosts{"localhost": true, "": true}
	for _, host := range allowed {
		h[hostName(host)] = true
	}
	return h
}

func hostName(hostPort string) string {
	return strings.TrimSuffix(strings.ToLower((&url.URL{Host: hostPort}).Hostname()), ".")
}

// check accepts any IP address, since only a name can be made to point here.
func (h hosts) check(r *http.Request) error {
	name := hostName(r.Host)
	if _, err := netip.ParseAddr(name); err == nil || h[name] {
		return nil
	}
	return problem.New(problem.Forbidden, "the host name %q is not allowed; if it is yours, start Henge with --allow-host", name)
}

// checkOrigin refuses what a page of another origin made a browser send, except
// for following a link. Unlike http.CrossOriginProtection, it covers GET too.
func checkOrigin(r *http.Request) error {
	origin := r.Header.Get("Origin")
	switch r.Header.Get("Sec-Fetch-Site") {
	case "same-origin", "none":
		return nil
	case "": // not a browser, or one that sends this header only to secure origins
		if parsed, err := url.Parse(origin); origin == "" || err == nil && parsed.Host != "" && strings.EqualFold(parsed.Host, r.Host) {
			return nil
		}
	default:
		if r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document" {
			return nil
		}
	}
	return problem.New(problem.Forbidden, "requests from web pages of another origin are refused")
}
