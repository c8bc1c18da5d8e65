package ci

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/passmcp/passmcp-action/internal/sign"
	"github.com/passmcp/passmcp-action/runner/result"
)

// sign signs the statements of these targets of a report folder, and returns the bundles' paths.
// It fails only if the input sign is required.
func (j *job) sign(ctx context.Context, dir string, targets []result.TargetSummary) (bundles []string, err error) {
	key, required := j.in.text("signing-key"), j.in.is("sign", "required")
	switch {
	case j.in.is("sign", "off"), len(targets) == 0, key == "" && !required:
		return nil, nil
	case key == "":
		return nil, errors.New("sign is required, but signing-key is empty")
	}
	var signed []sign.Signed
	signer, err := sign.WithKey(key, j.getenv)
	if err == nil {
		signed, err = signer.Folder(ctx, dir, targets)
	}
	for _, one := range signed {
		bundles = append(bundles, filepath.ToSlash(one.Path))
	}
	if err != nil && !required {
		j.warn("signing failed: %v", err)
		return bundles, nil
	}
	return bundles, err
}
