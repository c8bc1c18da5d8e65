package record

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/passmcp/passmcp-action/internal/text/redact"
)

// Log collects events while a target is probed. It is safe for concurrent use; an event belongs to whoever added it
// until Seal.
type Log struct {
	mu     sync.Mutex
	events []*Event
}

// Add numbers an event and stamps its time.
func (l *Log) Add(event *Event) *Event {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.events = append(l.events, event)
	event.Seq, event.Time = len(l.events), time.Now().UTC()
	return event
}

// Shed drops what was received beyond the first bytes, and marks those events as cut off. A target that has passed a
// limit gets no grade, and judging all that it sent would let it take our time and memory after all.
func (l *Log) Shed(keep int, why string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	const perMessage = 1024
	for _, event := range l.events {
		if size := event.ResponseBytes + perMessage*len(event.Received); size <= keep {
			keep -= size
		} else {
			event.Received, event.Failure = nil, &Failure{Kind: Halted, Message: why}
		}
	}
}

// Seal masks the secrets, writes the log out and reads it back, so that checks see exactly what a replay will.
// Masking comes last because a server may issue a secret after an event that holds it was logged.
func (l *Log) Seal(header Header, secrets *redact.Set) (*Record, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	header.Kind, header.Version, header.Events = headerKind, FormatVersion, len(l.events)
	header.Settings.Calls.Arguments = maskArguments(header.Settings.Calls.Arguments, secrets)

	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(header); err != nil {
		return nil, fmt.Errorf("write the record's header: %w", err)
	}
	for _, event := range l.events {
		event.mask(secrets)
		if err := encoder.Encode(event); err != nil {
			return nil, fmt.Errorf("write event %d: %w", event.Seq, err)
		}
	}
	l.events = nil
	return Parse(out.Bytes())
}

func maskArguments(tools map[string]map[string]json.RawMessage, secrets *redact.Set) map[string]map[string]json.RawMessage {
	masked := make(map[string]map[string]json.RawMessage, len(tools))
	for tool, arguments := range tools {
		masked[tool] = map[string]json.RawMessage{}
		for name, value := range arguments {
			masked[tool][name] = secrets.JSON(value)
		}
	}
	return masked
}

// secretHeaders are masked whole, whether or not their value is known to be a secret.
var secretHeaders = []string{"authorization", "proxy-authorization", "cookie", "set-cookie", "mcp-session-id"}

func (e *Event) mask(secrets *redact.Set) {
	e.Subject, e.URL = secrets.String(e.Subject), secrets.URL(e.URL)
	for _, headers := range []Headers{e.RequestHeaders, e.ResponseHeaders} {
		for name, value := range headers {
			headers[name] = secrets.URL(value)
			if slices.Contains(secretHeaders, name) {
				headers[name] = redact.Mask
			}
		}
	}
	for i := range e.Redirects {
		e.Redirects[i].Location = secrets.URL(e.Redirects[i].Location)
	}
	if e.Failure != nil {
		e.Failure = &Failure{Kind: e.Failure.Kind, Message: secrets.URL(e.Failure.Message)}
	}
	e.Facts.mask(secrets)
	e.Request.mask(secrets)
	for i := range e.Received {
		e.Received[i].mask(secrets)
	}
}

func (b *Body) mask(secrets *redact.Set) {
	b.JSON = secrets.JSON(bytes.ToValidUTF8(b.JSON, []byte("\uFFFD")))
	b.Text = secrets.URL(strings.ToValidUTF8(b.Text, "\uFFFD"))
	b.Facts.mask(secrets)
}

func (f Facts) mask(secrets *redact.Set) {
	for name, raw := range f {
		f[name] = secrets.JSON(raw)
	}
}
