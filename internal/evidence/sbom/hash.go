package sbom

import (
	"encoding/base64"
	"encoding/hex"
	"strings"

	cdx "github.com/CycloneDX/cyclonedx-go"
)

// hashes reads digests as Python writes them, "sha256:HEX", or as npm does, "sha512-BASE64". It drops any other.
func hashes(texts ...string) []cdx.Hash {
	algorithms := map[string]struct {
		name  cdx.HashAlgorithm
		bytes int
	}{"sha1": {cdx.HashAlgoSHA1, 20}, "sha256": {cdx.HashAlgoSHA256, 32}, "sha384": {cdx.HashAlgoSHA384, 48}, "sha512": {cdx.HashAlgoSHA512, 64}}
	var found []cdx.Hash
	for _, text := range texts {
		decode := hex.DecodeString
		name, encoded, isHex := strings.Cut(text, ":")
		if !isHex {
			name, encoded, _ = strings.Cut(text, "-")
			decode = base64.StdEncoding.DecodeString
		}
		digest, err := decode(encoded)
		if algorithm, known := algorithms[name]; known && err == nil && len(digest) == algorithm.bytes {
			found = append(found, cdx.Hash{Algorithm: algorithm.name, Value: hex.EncodeToString(digest)})
		}
	}
	return found
}
