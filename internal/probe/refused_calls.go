package probe

import (
	"fmt"
	"regexp"
	"sync"
)

var speaksOfALogin = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)unauthori[sz]ed|unauthenticated|not authenticated|authentication (is )?(required|failed)|(invalid|expired) (access |bearer |auth )?token|please (sign|log) in`)
})

// whyCallsRefused notices a server that rejects credentials inside its replies, not with HTTP 401. Only if every tool
// that was called says so are the credentials the likely cause.
func (r *run) whyCallsRefused(used []*usage) error {
	if r.target.IsStdio() || r.target.Credentials.IsZero() {
		return nil
	}
	first := 0
	for _, u := range used {
		if u.first.Event == nil || u.first.RPC.Method != "tools/call" {
			continue
		}
		said := u.last.Reply().Get("error.message").String() + " " + u.final.Get("content.0.text").String()
		if u.isDone() || !speaksOfALogin().MatchString(said) {
			return nil
		}
		if first == 0 {
			first = u.last.Seq
		}
	}
	if first == 0 {
		return nil
	}
	return fmt.Errorf("every tool that was called asked for a login, as in req#%d, so the credentials seem to be rejected; "+
		"if it is the server that lacks a key, pass --skip-phases execution,performance", first)
}
