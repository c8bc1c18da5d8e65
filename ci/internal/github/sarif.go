package github

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	gh "github.com/google/go-github/v66/github"

	"github.com/passmcp/passmcp-action/internal/wire"
)

const (
	sarifPermission = "security-events: write"
	// Code scanning keeps 5,000 results of a run, and refuses a run of more than 25,000.
	maxResults          = 5000
	firstPoll, lastPoll = 250 * time.Millisecond, 32 * time.Second
)

// UploadSARIF sends a report, whose results are sorted worst first, to code scanning and waits until it is processed.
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
	var log map[string]any
	if err := json.Unmarshal(report, &log); err != nil {
		return "", err
	}
	runs, _ := log["runs"].([]any)
	for _, run := range runs {
		members, _ := run.(map[string]any)
		if results, _ := members["results"].([]any); len(results) > maxResults {
			members["results"] = results[:maxResults]
		}
	}
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	err := errors.Join(json.NewEncoder(zipper).Encode(log), zipper.Close())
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
