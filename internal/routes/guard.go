package routes

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"luca/internal/pool"
)

// NewServer serves a handler, guarded against web pages of other origins. It
// answers to addresses, to localhost and to the given host names. Any other
// name could have been pointed at this machine by a stranger's page.
func NewServer(handler http.Handler, hosts ...string) *http.Server {
	guarded := func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		if refusal := refuse(r, hosts); refusal != "" {
			Reply(w, http.StatusForbidden, pool.Error{Message: refusal, Code: "forbidden"})
			return
		}
		handler.ServeHTTP(w, r)
	}
	return &http.Server{
		Handler: http.HandlerFunc(guarded), MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: time.Minute, ReadTimeout: 5 * time.Minute, IdleTimeout: 2 * time.Hour,
	}
}

func refuse(r *http.Request, hosts []string) string {
	name := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
	if _, err := netip.ParseAddr(name); err != nil && name != "localhost" && !slices.Contains(hosts, name) {
		return fmt.Sprintf("this server does not answer to the name %.80q: use its address, or give luca serve that name with --allow-host", name)
	}
	site := r.Header.Get("Sec-Fetch-Site")
	followsLink := r.Method == http.MethodGet && r.Header.Get("Sec-Fetch-Dest") == "document"
	foreign := (site == "cross-site" || site == "same-site") && !followsLink
	if origin := r.Header.Get("Origin"); origin != "" && site != "same-origin" {
		from, err := url.Parse(origin)
		foreign = foreign || err != nil || !strings.EqualFold(from.Host, r.Host)
	}
	if foreign {
		return "pages from another origin may not use this server"
	}
	return ""
}
