package probe

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/observe"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

// client is one connection to the server, in one revision and under one identity. On stdio it has its own process.
type client struct {
	run      *run
	number   int
	identity record.Identity
	// kind names the transport, as record.Session does.
	kind string

	// mu guards what the reader of a shared stream needs while the connection is still opening.
	mu        sync.Mutex
	transport wire.Transport
	revision  string
	sessionID string

	// opening is the answered initialize or server/discover.
	opening reply
	// listed holds the items of each list, before redaction.
	listed map[mcp.List][]gjson.Result

	// health watches the client's own process. Over HTTP the run's does for all clients.
	health atomic.Pointer[health]
	// pingless says that the usual liveness call got no result, and ignoresUnknown that an unknown method got no answer.
	pingless, ignoresUnknown, closed atomic.Bool

	// onMessage, if set, sees each message of the connection as it arrives.
	onMessage atomic.Pointer[func(gjson.Result)]

	lastID    atomic.Int64
	answers   atomic.Int64
	answering sync.WaitGroup
	closing   sync.Once
}

func (r *run) newClient(identity record.Identity, kind string) *client {
	r.mu.Lock()
	defer r.mu.Unlock()
	c := &client{run: r, number: len(r.clients) + 1, identity: identity, kind: kind, listed: map[mcp.List][]gjson.Result{}}
	if kind == mcp.Streamable {
		c.transport = &wire.Streamable{HTTP: r.http, URL: r.target.URL.String()}
	}
	r.clients = append(r.clients, c)
	return c
}

// state is the part of a client that changes as it opens.
type state struct {
	transport           wire.Transport
	revision, sessionID string
}

func (c *client) state() state {
	c.mu.Lock()
	defer c.mu.Unlock()
	return state{c.transport, c.revision, c.sessionID}
}

func (c *client) update(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func (c *client) isStateless() bool { return mcp.Stateless.In(c.state().revision) }

// declares reports whether the server declared a capability, given as a path such as "resources.subscribe".
func (c *client) declares(capability string) bool {
	declared := c.opening.result().Get("capabilities." + capability)
	return declared.Type != gjson.Null && declared.Type != gjson.False
}

// liveness returns the cheapest valid request of the client's revision.
func (c *client) liveness(label record.Label) request {
	switch list := c.firstList(); {
	case c.pingless.Load() && c.declares(list.Capability):
		return request{label: label, method: list.Method}
	case c.isStateless():
		return request{label: label, method: "server/discover"}
	}
	return request{label: label, method: "ping"}
}

// firstList returns a list that the server declares, or else that of tools.
func (c *client) firstList() mcp.List {
	for _, list := range mcp.Lists {
		if c.declares(list.Capability) {
			return list
		}
	}
	return mcp.Tools
}

// unsolicited logs a line of a shared stream that answers no waiting request.
func (c *client) unsolicited(line []byte) {
	r, revision := c.run, c.state().revision
	body := observe.Body(observe.Message{Raw: line, Revision: revision, AfterContent: r.askedForContent.Load(), Capture: r.settings.CaptureBodies})
	r.add(&record.Event{
		Kind: record.Unsolicited, Label: record.Label(record.Unsolicited), Connection: c.number, Revision: revision,
		ResponseBytes: len(line), Received: []record.Body{body},
	})
	c.answerIfRequest(line)
}

// maxAnswers keeps a server that floods us with requests from making us flood it back.
const maxAnswers = 100

// answerIfRequest answers a ping, and declines any other request, since we declare no client capability.
func (c *client) answerIfRequest(raw []byte) {
	message := gjson.ParseBytes(raw)
	if watch := c.onMessage.Load(); watch != nil {
		(*watch)(message)
	}
	id := message.Get("id")
	if !message.Get("method").Exists() || id.Type == gjson.Null || !json.Valid(raw) || c.answers.Add(1) > maxAnswers {
		return
	}
	answer := map[string]any{"jsonrpc": "2.0", "id": json.RawMessage(id.Raw), "result": struct{}{}}
	if message.Get("method").String() != "ping" {
		delete(answer, "result")
		answer["error"] = map[string]any{"code": mcp.MethodNotFound, "message": "this client offers no such capability"}
	}
	if c.state().transport != nil {
		c.answering.Go(func() { c.send(request{label: record.Answer, frame: encode(answer), notification: true}) })
	}
}

// close ends the session or process. It is safe to call twice.
func (c *client) close() {
	c.closing.Do(func() {
		now := c.state()
		if c.closed.Store(true); now.transport == nil {
			return
		}
		if now.sessionID != "" {
			ctx, cancel := context.WithTimeout(c.run.ctx, farewellLimit)
			defer cancel()
			c.endSession(ctx)
		}
		now.transport.Close()
		c.answering.Wait()
		if process, ok := now.transport.(*wire.Stdio); ok {
			note(c.run, record.ExitFact, process.Exit()).Connection = c.number
		}
	})
}

func (r *run) closeClients() {
	var closers []func()
	for _, c := range r.allClients() {
		closers = append(closers, c.close)
	}
	together(closers...)
	if r.http != nil {
		r.http.Close()
	}
}

func (r *run) allClients() []*client {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.clients[:len(r.clients):len(r.clients)]
}
