//go:build unix

package process_test

import (
	"testing"

	"github.com/passmcp/passmcp-action/internal/check/checktest"
)

func TestMain(m *testing.M) { checktest.Main(m) }

func TestCases(t *testing.T) { checktest.Run(t, "process") }
