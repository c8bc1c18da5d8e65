package main

import (
	"crypto/elliptic"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/sigstore/sigstore/pkg/cryptoutils"
)

// TestAttestationScripts is TestScripts with the key pairs "signer" and "other", and one more command:
//
//	expand FILE   fill in the variables in a file
func TestAttestationScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/attestation", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return errors.Join(writeKeyPair(filepath.Join(env.WorkDir, "signer")), writeKeyPair(filepath.Join(env.WorkDir, "other")))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"serve": serveInScript, "exits": exitsInScript,
			"expand": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(os.Expand(ts.ReadFile(args[0]), ts.Getenv)), 0o600))
			},
		},
	})
}

func writeKeyPair(name string) error {
	private, public, err := cryptoutils.GeneratePEMEncodedECDSAKeyPair(elliptic.P256(), cryptoutils.SkipPassword)
	return errors.Join(err, os.WriteFile(name+".key", private, 0o600), os.WriteFile(name+".pub", public, 0o600))
}
