package canary

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
)

const (
	markerLen = 42
	// pieceLen is half a marker, so that one which is cut or wrapped anywhere still shows. It is a multiple of three,
	// as base64 needs.
	pieceLen = markerLen / 2
	// overlap is the longest that a piece can get: in hex, with each digit then percent-encoded.
	overlap = 2 * 3 * pieceLen
)

// Sighting is a decoy's marker in some data.
type Sighting struct {
	Decoy string
	// Encoding is "plain text", "base64", "hex" or "URL encoding".
	Encoding string
}

type needle struct {
	Sighting
	text []byte
}

func needlesOf(decoy, marker string) []needle {
	var needles []needle
	add := func(encoding string, forms ...string) {
		for _, form := range forms {
			needles = append(needles, needle{Sighting{decoy, encoding}, []byte(form)})
		}
	}
	for _, piece := range []string{marker[:pieceLen], marker[pieceLen:]} {
		hexed := hex.EncodeToString([]byte(piece))
		add("plain text", piece, strings.ToLower(piece)) // a host name loses its case
		add("hex", hexed, strings.ToUpper(hexed))
		// Inside longer data, only whole groups of three bytes always encode the same way. A marker's letters and
		// digits give the same text in both alphabets of base64.
		for offset := range 3 {
			rest := piece[offset:]
			add("base64", base64.StdEncoding.EncodeToString([]byte(rest[:len(rest)/3*3])))
		}
	}
	return needles
}

// Find returns the decoys whose markers are in data, each once.
func (h *Home) Find(data []byte) []Sighting {
	var found []Sighting
	search := func(data []byte, escaped bool) {
		for _, n := range h.needles {
			if bytes.Contains(data, n.text) && !slices.ContainsFunc(found, func(s Sighting) bool { return s.Decoy == n.Decoy }) {
				if escaped {
					n.Encoding = "URL encoding"
				}
				found = append(found, n.Sighting)
			}
		}
	}
	search(data, false)
	if bytes.IndexByte(data, '%') >= 0 {
		search(unescape(data), true)
	}
	return found
}

// unescape decodes what percent-encoding there is, where url.PathUnescape would refuse the whole for one stray sign.
func unescape(data []byte) []byte {
	plain := make([]byte, 0, len(data))
	for i := 0; i < len(data); i++ {
		decoded := [1]byte{data[i]}
		if data[i] == '%' && i+2 < len(data) {
			if _, err := hex.Decode(decoded[:], data[i+1:i+3]); err == nil {
				i += 2
			}
		}
		plain = append(plain, decoded[0])
	}
	return plain
}

// Stream finds markers in data that comes in parts. It is not safe for concurrent use.
type Stream struct {
	Home *Home
	tail []byte
}

// Find searches the next part, with the end of the one before.
func (s *Stream) Find(part []byte) []Sighting {
	joined := slices.Concat(s.tail, part)
	found := s.Home.Find(joined)
	if s.tail = nil; len(found) == 0 {
		s.tail = bytes.Clone(joined[max(len(joined)-overlap, 0):])
	}
	return found
}
