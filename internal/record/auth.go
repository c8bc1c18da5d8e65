package record

import (
	"fmt"
	"time"

	"github.com/passmcp/passmcp-action/internal/mcp/authmeta"
)

// The identities that the user supplies so that the server can refuse them.
const (
	WrongAudience Identity = "wrong-audience"
	Expired       Identity = "expired"
	OtherUser     Identity = "other-user"
)

// Unsigned is the user's own JWT with its signature taken off.
const Unsigned Identity = "unsigned"

// Facts of the authorization and credentials phases.
var (
	StrangerFact   = declare[Stranger]("stranger")
	LookupFact     = declare[Lookup]("lookup")
	OverrideFact   = declare[Override]("override")
	GrantFact      = declare[Grant]("grant")
	SessionIDsFact = declare[SessionIDs]("session-ids")
)

// Stranger is how far a client with no credentials gets towards the tools.
type Stranger struct {
	// Answer is the Seq of the last exchange on the way, and Denied whether it was a 401 or 403.
	Answer int  `json:"answer"`
	Denied bool `json:"denied,omitempty"`
}

// Lookup is the search for one authorization server's metadata.
type Lookup struct {
	Issuer string `json:"issuer"`
	// Assumed marks the server's own origin, which clients try when no issuer is listed.
	Assumed bool `json:"assumed,omitempty"`
	// Tried holds the Seq of each request. If Found, the last one has the metadata.
	Tried []int `json:"tried"`
	Found bool  `json:"found,omitempty"`
}

// Override is a token endpoint that the user named.
type Override struct {
	URL string `json:"url"`
	// Unusable is why no secret was sent there.
	Unusable string `json:"unusable,omitempty" mask:"free"`
}

// Grant is what came of asking for a token. The token itself is never kept.
type Grant struct {
	ClientID string `json:"client_id,omitempty"`
	// Error is why there is no token, and Code is OAuth's name for that, such as invalid_client.
	Error string `json:"error,omitempty" mask:"free"`
	Code  string `json:"code,omitempty"`

	TokenType string `json:"token_type,omitempty"`
	// Lifetime is 0 when the response gave none.
	Lifetime  time.Duration `json:"lifetime_ns,omitempty"`
	Requested []string      `json:"requested,omitempty"`
	Granted   []string      `json:"granted,omitempty"`
}

// SessionIDs describes the session ids that a server issued, which are never kept.
type SessionIDs struct {
	Count int `json:"count"`
	// Bits is the most randomness that the weakest could hold.
	Bits       int  `json:"bits"`
	Repeated   bool `json:"repeated,omitempty"`
	Sequential bool `json:"sequential,omitempty"`
	// Openings holds the Seq of each exchange that issued one.
	Openings []int `json:"openings"`
}

// Challenges returns those of the response.
func (e *Event) Challenges() authmeta.Challenges {
	return authmeta.ParseChallenges(e.ResponseHeaders.Get("WWW-Authenticate"))
}

// AuthDocument returns the JSON object that a request for metadata got, or nil.
func (e *Event) AuthDocument() authmeta.Document {
	if e.Status != 200 || e.Failure != nil || len(e.Received) == 0 {
		return nil
	}
	return authmeta.Parse(e.Received[0].JSON)
}

// DocumentOutcome says what came in place of metadata, to follow "got" in a finding.
func (e *Event) DocumentOutcome() string {
	switch {
	case e.Failure != nil:
		return "no document (" + e.Failure.Message + ")"
	case e.Status != 200:
		return fmt.Sprintf("HTTP %d", e.Status)
	case e.AuthDocument() != nil:
		return "a JSON object that is no such metadata"
	case e.MediaType() == "text/html":
		return "an HTML page"
	}
	return "a body that is no JSON object"
}
