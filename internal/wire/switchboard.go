package wire

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/record"
)

// switchboard matches replies to requests where all share one stream: stdio and HTTP+SSE.
type switchboard struct {
	// unsolicited gets every line that answers no waiting request.
	unsolicited func(line []byte)

	mu      sync.Mutex
	waiting []*waiter
	// asked holds every id sent, so that a late reply is not taken for a wrong one.
	asked map[string]bool

	closed   chan struct{}
	closeErr error
}

type waiter struct {
	id    string
	reply chan []byte
}

func newSwitchboard(unsolicited func([]byte)) *switchboard {
	return &switchboard{unsolicited: unsolicited, asked: map[string]bool{}, closed: make(chan struct{})}
}

// idKey spells an id so that 7 and "7" differ but 7 and 7.0 do not. It is empty for no id.
func idKey(id gjson.Result) string {
	if id.Type == gjson.Null {
		return ""
	}
	key, _ := json.Marshal(id.Value()) // what was parsed from JSON encodes
	return string(key)
}

// expect registers a request before it is sent. It returns nil for one that awaits nothing.
func (s *switchboard) expect(request Request) *waiter {
	if request.ID == nil && !request.Invalid {
		return nil
	}
	w := &waiter{id: idKey(gjson.ParseBytes(request.ID)), reply: make(chan []byte, 1)}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = append(s.waiting, w)
	s.asked[w.id] = true
	return w
}

func (s *switchboard) forget(w *waiter) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = slices.DeleteFunc(s.waiting, func(other *waiter) bool { return other == w })
}

// await adds the reply to the exchange, or says why none came.
func (s *switchboard) await(ctx context.Context, w *waiter, request Request, exchange *Exchange) error {
	var err error
	select {
	case reply := <-w.reply:
		w.reply <- reply
	case <-ctx.Done():
		err = ctx.Err()
	case <-s.closed:
		err = s.closeErr
	}
	s.forget(w)
	select {
	case reply := <-w.reply:
		exchange.Received = append(exchange.Received, reply)
		request.saw(reply)
		return nil
	default:
		return err
	}
}

// deliver routes one line from the server.
func (s *switchboard) deliver(line []byte) {
	message := gjson.ParseBytes(line)
	if !record.IsResponse(message) || !json.Valid(line) || !s.answer(idKey(message.Get("id")), line) {
		s.unsolicited(line)
	}
}

func (s *switchboard) answer(id string, line []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.waiting, func(w *waiter) bool { return w.id == id })
	if i < 0 && !s.asked[id] {
		// An id that we never sent. Waiting on would only turn a wrong id into a time-out.
		i = slices.IndexFunc(s.waiting, func(w *waiter) bool { return w.id == "" || w.id == `"`+id+`"` || `"`+w.id+`"` == id })
		if i < 0 && len(s.waiting) == 1 {
			i = 0
		}
	}
	if i < 0 {
		return false
	}
	s.waiting[i].reply <- line
	s.waiting = slices.Delete(s.waiting, i, i+1)
	return true
}

// close fails every waiting and later request with err. Only the stream's reader calls it, once.
func (s *switchboard) close(err error) {
	s.closeErr = err
	close(s.closed)
}
