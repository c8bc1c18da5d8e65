package settings

// Posture says what a URL cannot: how the server is meant to be deployed, and where we may connect.
type Posture struct {
	// Public judges a server on a private address as it will be deployed.
	Public bool `json:"public,omitempty"`
	// NoLogin says that the server is open on purpose.
	NoLogin bool `json:"no_login,omitempty"`
	// AllowPrivate lets URLs that the server supplies lead to private addresses.
	AllowPrivate bool `json:"allow_private,omitempty"`
	// OnlyNamedHosts forbids any host but the target's own.
	OnlyNamedHosts bool `json:"only_named_hosts,omitempty"`
}
