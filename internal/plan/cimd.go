package plan

import (
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/check"
	"github.com/passmcp/passmcp-action/internal/input/option"
	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/input/target"
	"github.com/passmcp/passmcp-action/internal/input/textfile"
	"github.com/passmcp/passmcp-action/runner/result"
)

// cimdGroups take the place of groups where the target is a client ID metadata document.
func cimdGroups() []group {
	return []group{clientDocumentFlags, highGateFlags, outputFlags}
}

// highGateFlags gate at high unless told otherwise, as mcp-posture's cimd lint does.
func highGateFlags(b *Builder) func() error {
	apply, failOn := gateFlags(b), b.Flags.Lookup("fail-on")
	failOn.DefValue = "high"
	_ = failOn.Value.Set(failOn.DefValue) // a string flag takes any text
	return apply
}

func clientDocumentFlags(b *Builder) func() error {
	posture := &b.Defaults.Posture
	option.Bind(b.under(option.Targets), &posture.ClientURL, "url", "the `URL` at which a file will be served (default: its client_id)")
	applyNetwork := NetworkFlags(b.Flags, posture, &b.Probe)
	return func() error {
		if b.Flags.NArg() != 1 {
			return errors.New("name one document, by its URL or its file")
		}
		b.Parallel = 1
		b.Defaults.Phases = []settings.Phase{settings.Discovery}
		for _, c := range check.All() {
			if c.Mode == settings.CIMD {
				posture.Enable = append(posture.Enable, c.ID)
			}
		}
		t, err := readClientDocument(b.Flags.Arg(0), b.Defaults)
		if err != nil {
			return err
		}
		if b.Targets = []*target.Target{t}; t.Saved != nil {
			target.NameSaved(b.Targets)
		} else if b.Targets, err = target.Identify(b.Targets); err != nil {
			return err
		}
		return applyNetwork()
	}
}

func readClientDocument(source string, defaults settings.Settings) (t *target.Target, err error) {
	t = &target.Target{Settings: defaults}
	if !strings.Contains(source, "://") {
		text, err := textfile.Read(source)
		t.Saved, t.Source = &target.Saved{Result: gjson.Result{Raw: text}}, result.Source{File: source, Line: 1}
		return t, err
	}
	if defaults.Posture.ClientURL != "" {
		return nil, errors.New("--url is for a file; a fetched document is compared with the URL that it came from")
	}
	// The URL is judged as it was written, which parsing does not keep.
	t.Settings.Posture.ClientURL = source
	t.URL, err = target.ParseURL(source)
	return t, err
}
