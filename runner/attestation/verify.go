package attestation

import (
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
)

// envelope is DSSE's.
type envelope struct {
	PayloadType string `json:"payloadType"`
	Payload     []byte `json:"payload"`
	Signatures  []struct {
		Sig []byte `json:"sig"`
	} `json:"signatures"`
}

// ParsePublicKey reads an ECDSA, Ed25519 or RSA public key in PEM, such as cosign.pub.
func ParsePublicKey(pemText []byte) (crypto.PublicKey, error) {
	block, _ := pem.Decode(pemText)
	switch {
	case block == nil:
		return nil, errors.New("found no PEM block, expected a PUBLIC KEY")
	case block.Type == "RSA PUBLIC KEY":
		return x509.ParsePKCS1PublicKey(block.Bytes)
	case block.Type != "PUBLIC KEY":
		return nil, fmt.Errorf("the PEM block is %.60q, expected a PUBLIC KEY", block.Type)
	}
	return x509.ParsePKIXPublicKey(block.Bytes)
}

// Verify returns the statement in a Sigstore bundle or a bare DSSE envelope, if key signed it and it is valid.
// Whether it is about the right server, is recent and is good enough is for the caller to judge.
func Verify(signed []byte, key crypto.PublicKey) (*Statement, error) {
	var file struct {
		envelope
		Bundled *envelope `json:"dsseEnvelope"`
	}
	if err := json.Unmarshal(signed, &file); err != nil {
		return nil, fmt.Errorf("not a bundle: %w", err)
	}
	e := cmp.Or(file.Bundled, &file.envelope)
	if len(e.Signatures) == 0 {
		return nil, errors.New("the file is unsigned, expected a bundle with a DSSE signature")
	}
	if err := expect("the payload's type", e.PayloadType, PayloadType); err != nil {
		return nil, err
	}
	verifies, err := verifierOf(key, fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(e.PayloadType), e.PayloadType, len(e.Payload), e.Payload))
	if err != nil {
		return nil, err
	}
	for _, signature := range e.Signatures {
		if verifies(signature.Sig) {
			return Parse(e.Payload)
		}
	}
	return nil, errors.New("the signature does not match: another key made it, or the statement was changed")
}

func verifierOf(key crypto.PublicKey, message []byte) (func(signature []byte) bool, error) {
	short := sha256.Sum256(message)
	switch key := key.(type) {
	case *ecdsa.PublicKey:
		// Sigstore's clients differ on whether a larger curve takes SHA-256 or the hash of its own size.
		sized, sum384, sum512 := short[:], sha512.Sum384(message), sha512.Sum512(message)
		switch key.Params().BitSize {
		case 384:
			sized = sum384[:]
		case 521:
			sized = sum512[:]
		}
		return func(sig []byte) bool {
			return ecdsa.VerifyASN1(key, short[:], sig) || ecdsa.VerifyASN1(key, sized, sig)
		}, nil
	case ed25519.PublicKey:
		return func(sig []byte) bool { return len(key) == ed25519.PublicKeySize && ed25519.Verify(key, message, sig) }, nil
	case *rsa.PublicKey:
		return func(sig []byte) bool { return rsa.VerifyPKCS1v15(key, crypto.SHA256, short[:], sig) == nil }, nil
	}
	return nil, fmt.Errorf("the key is a %T, expected an ECDSA, Ed25519 or RSA public key", key)
}
