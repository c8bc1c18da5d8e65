package fakeserver

import "net/http"

// authorizes lets a request through, or answers it with a challenge.
func (s *Server) authorizes(w http.ResponseWriter, r *http.Request) bool {
	sent := r.Header.Get("Authorization")
	if s.Token == "" || sent == "Bearer "+s.Token {
		return true
	}
	challenge := `Bearer realm="shelf"`
	if sent != "" {
		challenge += `, error="invalid_token"`
	}
	w.Header().Set("WWW-Authenticate", challenge)
	http.Error(w, "a valid token is needed", http.StatusUnauthorized)
	return false
}
