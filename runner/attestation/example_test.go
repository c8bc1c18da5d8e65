package attestation_test

import (
	"fmt"
	"log"
	"os"

	"github.com/passmcp/passmcp-action/runner/attestation"
)

func ExampleVerify() {
	pemText, err := os.ReadFile("../../testdata/stored/attestation/signer.pub")
	if err != nil {
		log.Fatal(err)
	}
	key, err := attestation.ParsePublicKey(pemText)
	if err != nil {
		log.Fatal(err)
	}
	bundle, err := os.ReadFile("../../testdata/stored/attestation/key.sigstore.json")
	if err != nil {
		log.Fatal(err)
	}
	statement, err := attestation.Verify(bundle, key)
	if err != nil {
		log.Fatal(err)
	}
	// A valid signature says who made the statement. Whether it is good enough is yours to judge.
	if p := statement.Predicate; p.Score != nil {
		fmt.Printf("%s: grade %s, %d failing, %d parts left out\n", p.Target.Endpoint, p.Score.Grade, p.Counts.Fail, len(p.LeftOut))
	}
	// Output: http://127.0.0.1:35715/mcp: grade A, 0 failing, 8 parts left out
}
