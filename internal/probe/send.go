package probe

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/observe"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

const (
	maxThrottledTries = 4
	// throttleDelay is the first wait after a 429 that names none. It doubles.
	throttleDelay = 500 * time.Millisecond
)

var errThrottled = errors.New("the server kept answering 429 Too Many Requests; lower --rps, or raise its limit for this client")

// reply is a logged exchange, with what the record may not keep of it.
type reply struct {
	*record.Event
	raw *wire.Exchange
}

// result returns the result of the JSON-RPC response as the server sent it.
func (p reply) result() gjson.Result {
	if p.raw == nil {
		return gjson.Result{}
	}
	for _, raw := range slices.Backward(p.raw.Received) {
		if message := record.View(raw); mcp.IsResponse(message) && gjson.ValidBytes(raw) {
			return message.Get("result")
		}
	}
	return gjson.Result{}
}

// send sends a request and logs the exchange. A 429 says nothing of the request, so it waits and sends it again.
func (c *client) send(q request) reply {
	for try := 1; ; try++ {
		answer := c.sendOnce(q)
		if answer.Status != http.StatusTooManyRequests {
			return answer
		}
		answer.Label = record.Throttled
		if try == maxThrottledTries {
			c.run.halt(errThrottled)
			return answer
		}
		if _, named := wire.RetryAfter(answer.ResponseHeaders.Get("Retry-After"), time.Now()); !named {
			_ = wire.Sleep(c.run.ctx, throttleDelay<<(try-1)) // the next try sees a halt
		}
	}
}

func (c *client) sendOnce(q request) reply {
	r, now, out := c.run, c.state(), c.build(q)
	if observe.AsksForContent(q.method) && q.subject != "" {
		r.expectContent()
	}
	event := r.add(&record.Event{
		Kind: record.Exchange, Label: q.label, Subject: q.subject, Connection: c.number, Revision: now.revision, Identity: c.identity,
		RPC: record.RPC{Method: q.method, ID: out.ID},
	})
	if q.control != nil {
		event.Control = q.control.Seq
	}
	if q.flaw != "" {
		record.FlawFact.Set(&event.Facts, q.flaw)
	}
	defer r.watch.during(q, event)()
	return c.watched(q, event, out)
}

// fill writes an exchange into its event.
func (r *run) fill(event *record.Event, out wire.Request, exchange *wire.Exchange) reply {
	r.addSessionSecret(exchange.ResponseHeader.Get("Mcp-Session-Id"))
	event.Method, event.URL, event.Status = exchange.Method, exchange.URL, exchange.Status
	event.RequestHeaders, event.ResponseHeaders = flatten(exchange.RequestHeader), flatten(exchange.ResponseHeader)
	if out.Host != "" && event.RequestHeaders != nil {
		event.RequestHeaders["host"] = out.Host
	}
	event.Redirects, event.Timings, event.Failure = exchange.Redirects, exchange.Timings, exchange.Failure
	if event.RequestBytes = len(out.Body); event.RequestBytes > 0 {
		event.Request = observe.Verbatim(out.Body)
	}
	if len(exchange.EventIDs) > 0 {
		record.EventIDsFact.Set(&event.Facts, exchange.EventIDs)
	}
	for _, raw := range exchange.Received {
		event.ResponseBytes += len(raw)
		event.Received = append(event.Received, observe.Body(observe.Message{
			Raw: raw, Method: event.RPC.Method, ID: event.RPC.ID, Revision: event.Revision,
			AfterContent: r.askedForContent.Load(), Capture: r.settings.CaptureBodies,
		}))
	}
	return reply{event, exchange}
}

// minSessionSecret is the length below which masking a session id would also mask ordinary words and numbers.
const minSessionSecret = 8

func (r *run) addSessionSecret(id string) {
	if len(id) >= minSessionSecret && r.secrets.String(id) == id {
		r.secrets.Add(id)
	}
}

// expectContent notes that from now on anything that the server writes may hold customer data.
func (r *run) expectContent() {
	if r.askedForContent.Swap(true) || r.settings.CaptureBodies {
		return
	}
	for _, c := range r.allClients() {
		if process, ok := c.state().transport.(*wire.Stdio); ok {
			process.WithholdStderr()
		}
	}
}

func flatten(header http.Header) record.Headers {
	if len(header) == 0 {
		return nil
	}
	flat := make(record.Headers, len(header))
	for name, values := range header {
		flat[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	return flat
}
