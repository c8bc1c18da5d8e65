package authmeta

import (
	"encoding/base64"
	"encoding/json"
	"strings"
)

// DecodeJWT returns the header and the claims of a JWT. Each is nil if it is no JSON object. Nothing is verified.
func DecodeJWT(token string) (header, claims Document) {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return nil, nil
	}
	decode := func(part string) Document {
		raw, _ := base64.RawURLEncoding.DecodeString(part) // what is cut short does not parse
		return Parse(raw)
	}
	return decode(parts[0]), decode(parts[1])
}

// Unsigned returns a signed JWT with the algorithm "none" and no signature (RFC 7519, section 6), and else "". The
// claims stay byte for byte, so that only the signature can be the reason for a refusal.
func Unsigned(token string) string {
	header, claims := DecodeJWT(token)
	if algorithm := header.Text("alg"); claims == nil || algorithm == "" || strings.EqualFold(algorithm, "none") {
		return ""
	}
	header["alg"] = "none"
	raw, _ := json.Marshal(header) // it was just decoded
	return base64.RawURLEncoding.EncodeToString(raw) + "." + strings.Split(token, ".")[1] + "."
}
