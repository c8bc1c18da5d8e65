package github

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	gh "github.com/google/go-github/v66/github"

	"github.com/passmcp/passmcp-action/internal/probe/wire"
)

const (
	sarifPermission     = "security-events: write"
	firstPoll, lastPoll = 250 * time.Millisecond, 32 * time.Second
)

// UploadSARIF sends a report to code scanning and waits until it is processed.
func (c *Client) UploadSARIF(ctx context.Context, ref, commit string, report []byte) error {
	encoded, err := packSARIF(report)
	if err != nil {
		return err
	}
	upload, _, err := c.api.CodeScanning.UploadSarif(ctx, c.owner, c.repo, &gh.SarifAnalysis{Ref: &ref, CommitSHA: &commit, Sarif: &encoded, ToolName: new("passmcp")})
	if err != nil {
		if err = explain(err, sarifPermission); strings.Contains(err.Error(), "enabled") {
			return fmt.Errorf("%w; turn code scanning on, or set upload-sarif: false", err)
		}
		return err
	}
	return c.awaitSARIF(ctx, upload.GetID())
}

func packSARIF(report []byte) (string, error) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, err := zipper.Write(report)
	err = errors.Join(err, zipper.Close())
	return base64.StdEncoding.EncodeToString(packed.Bytes()), err
}

// awaitSARIF polls, since an accepted upload may still be refused. An upload can be unknown for a moment.
func (c *Client) awaitSARIF(ctx context.Context, id string) error {
	for wait := firstPoll; wait <= lastPoll; wait *= 2 {
		if err := wire.Sleep(ctx, wait); err != nil {
			return err
		}
		var upload struct {
			Status string `json:"processing_status"`
			Errors []string
		}
		_, err := c.get(ctx, "code-scanning/sarifs/"+url.PathEscape(id), &upload)
		switch {
		case err != nil && statusOf(err) != http.StatusNotFound:
			return fmt.Errorf("it was sent, but its state cannot be read: %w", explain(err, sarifPermission))
		case upload.Status == "complete":
			return nil
		case upload.Status == "failed":
			return fmt.Errorf("code scanning could not process it: %s", strings.Join(upload.Errors, "; "))
		}
	}
	return errors.New("it was sent, but code scanning had not processed it after a minute")
}
