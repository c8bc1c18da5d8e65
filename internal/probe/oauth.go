package probe

// oauthState is what a run has learnt of the server's login.
type oauthState struct{}
