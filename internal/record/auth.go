package record

// Labels of the credentials phase.
const (
	// AnonymousTools is tools/list with no credentials.
	AnonymousTools Label = "anonymous-tools"
	// GarbageToken is a valid request with a bearer token that we made up.
	GarbageToken Label = "garbage-token"
)
