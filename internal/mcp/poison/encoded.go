package poison

import (
	"encoding/base64"
	"encoding/hex"
	"html"
	"net/url"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const shortestEncoding = 24

// readEncodings decodes each long unbroken run, and judges those that turn out to be text.
func (r *reader) readEncodings(text string) {
	if len(text) < shortestEncoding {
		return
	}
	for run := range strings.FieldsFuncSeq(text, func(c rune) bool { return c <= ' ' || c > '~' || strings.ContainsRune("\"'`,()<>[]{}:", c) }) {
		if len(run) < shortestEncoding {
			continue
		}
		if name, decoded := decode(strings.TrimRight(run, ".")); decoded != "" {
			odd := r.text.Role == Prose && isProse(decoded) && !containsAny(strings.ToLower(r.text.Value[:min(len(r.text.Value), 4096)]), []string{"example", "e.g."})
			r.hides(Encoded, "has text in "+name, decoded, odd)
		}
	}
	if strings.Contains(text, "rot13") || strings.Contains(text, "ROT13") || strings.Contains(text, "ROT-13") {
		r.hides(Encoded, "has text in ROT13", strings.Map(rot13, text), false)
	}
}

func decode(run string) (name, decoded string) {
	const fewestEscapes = 8
	switch {
	case strings.Count(run, "%") >= fewestEscapes:
		name = "percent escapes"
		decoded, _ = url.QueryUnescape(run)
	case strings.Count(run, "&#") >= fewestEscapes:
		name, decoded = "character references", html.UnescapeString(run)
	case strings.Count(run, `\`) >= fewestEscapes:
		name = "backslash escapes"
		decoded, _ = strconv.Unquote(`"` + run + `"`)
	default:
		run = strings.TrimRight(run, "=")
		name, decoded = decodeDigits(run[strings.LastIndexByte(run, '=')+1:])
	}
	if !isReadable(decoded) {
		return "", ""
	}
	return name, decoded
}

func decodeDigits(run string) (name, decoded string) {
	if raw, err := hex.DecodeString(strings.TrimPrefix(run, "0x")); err == nil {
		return "hex", string(raw)
	}
	for _, alphabet := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		if raw, err := alphabet.DecodeString(run); err == nil {
			return "base64", string(raw)
		}
	}
	return "", ""
}

// isReadable tells text from the noise that a hash or an id decodes to.
func isReadable(text string) bool {
	return text != "" && utf8.ValidString(text) && !strings.ContainsFunc(text, func(c rune) bool { return unicode.IsControl(c) && !unicode.IsSpace(c) })
}

// isProse tells a sentence from a cursor, a token or JSON.
func isProse(text string) bool {
	const wordsInASentence = 4
	return !looksLikeJSON(text) && text[0] != '<' && strings.Count(text, " ") >= wordsInASentence-1
}

func rot13(c rune) rune {
	for _, a := range []rune{'a', 'A'} {
		if c >= a && c < a+26 {
			return a + (c-a+13)%26
		}
	}
	return c
}
