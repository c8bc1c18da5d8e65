package settings

// Posture says what a URL cannot: how the server is meant to be deployed, where we may connect, and what is judged.
type Posture struct {
	// Public judges a server on a private address as it will be deployed.
	Public bool `json:"public,omitempty"`
	// NoLogin says that the server is open on purpose.
	NoLogin bool `json:"no_login,omitempty"`
	// AllowPrivate lets URLs that the server supplies lead to private addresses.
	AllowPrivate bool `json:"allow_private,omitempty"`
	// OnlyNamedHosts forbids any host but the target's own.
	OnlyNamedHosts bool `json:"only_named_hosts,omitempty"`
	// NoTLSProbe leaves out the handshakes that offer only TLS 1.0 and 1.1.
	NoTLSProbe bool `json:"no_tls_probe,omitempty"`
	// TokenInQuery allows the user's real token in a URL, to see whether the server takes it from there.
	TokenInQuery bool   `json:"token_in_query,omitempty"`
	UserAgent    string `json:"user_agent,omitempty"`
	// ClientURL is where the document that cimd lint reads is served.
	ClientURL string `json:"client_url,omitempty"`

	// Spec is the revision that authorization is judged by; empty means the negotiated one, or else the newest.
	Spec string `json:"spec,omitempty"`
	// Enable, if set, names the only checks to report, and Disable those to leave out. Both hold exact ids and aliases.
	Enable  []string `json:"enable,omitempty"`
	Disable []string `json:"disable,omitempty"`
	// Neighbours are the names of the servers that the target is used beside.
	Neighbours []string `json:"neighbours,omitempty"`
}
