package authmeta

import (
	"net/url"
	"strings"
)

// WebURL parses an absolute http or https URL that has no user name. It returns nil for anything else.
func WebURL(text string) *url.URL {
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.User != nil || u.Scheme != "http" && u.Scheme != "https" {
		return nil
	}
	return u
}

// Origin returns the scheme and host of a URL as clients write them: in lower case, and without a default port.
func Origin(u *url.URL) string {
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
}

func barePath(u *url.URL) string { return strings.TrimRight(u.EscapedPath(), "/") }

// ResourceMetadataURLs returns where clients look for an endpoint's metadata when no challenge says, in their order.
func ResourceMetadataURLs(endpoint *url.URL) []string {
	root := Origin(endpoint) + "/.well-known/oauth-protected-resource"
	if path := barePath(endpoint); path != "" {
		return []string{root + path, root}
	}
	return []string{root}
}

// ServerMetadataURLs returns where clients look for an issuer's metadata, in their order.
func ServerMetadataURLs(issuer *url.URL) []string {
	const oauth, openID = "/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"
	origin, path := Origin(issuer), barePath(issuer)
	if path == "" {
		return []string{origin + oauth, origin + openID}
	}
	return []string{origin + oauth + path, origin + openID + path, origin + path + openID}
}

// Canonical returns the resource identifier of an endpoint. It drops the query, which may hold a secret.
func Canonical(endpoint *url.URL) string {
	if endpoint.EscapedPath() == "/" {
		return Origin(endpoint)
	}
	return Origin(endpoint) + endpoint.EscapedPath()
}

// Fit says how well a resource identifier names an endpoint. The later ones are the worse.
type Fit int

// The fits.
const (
	Exact Fit = iota
	// Slash differs by a final slash.
	Slash
	// Parent is a path above the endpoint's, or its bare origin.
	Parent
	// OtherOrigin has the endpoint's path, or one above it, on another origin.
	OtherOrigin
	Unrelated
)

// FitOf compares a resource identifier with an endpoint, queries and fragments aside.
func FitOf(resource, endpoint *url.URL) Fit {
	switch {
	case !strings.HasPrefix(barePath(endpoint)+"/", barePath(resource)+"/"):
		return Unrelated
	case Origin(resource) != Origin(endpoint):
		return OtherOrigin
	case Canonical(resource) == Canonical(endpoint):
		return Exact
	case barePath(resource) == barePath(endpoint):
		return Slash
	}
	return Parent
}

// SameButForSlash reports whether two issuers are equal once a final slash is dropped.
func SameButForSlash(a, b string) bool {
	return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/")
}

// IsSessionKey reports whether a query key is named like one that holds a session id.
func IsSessionKey(key string) bool {
	switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(key)) {
	case "sid", "session", "sessionid", "mcpsessionid":
		return true
	}
	return false
}
