// Package login holds the parts of a person's login that are on this machine: the browser, the redirect and the token file.
package login

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"runtime"
	"strconv"
	"time"

	"github.com/passmcp/passmcp-action/internal/text/escape"
)

const (
	callbackPath = "/callback"
	// requestLimit keeps another program from holding a connection to the callback open.
	requestLimit = 5 * time.Second
)

// Browser sends the user to a page, and takes the redirect on loopback.
type Browser struct {
	// Messages gets what the user is told.
	Messages io.Writer
	// Open starts the system's browser too.
	Open bool

	listener net.Listener
}

// Listen takes the port for the redirect. With 0, the system chooses one.
func (b *Browser) Listen(ctx context.Context, port int) (err error) {
	if b.listener, err = new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:"+strconv.Itoa(port)); err != nil {
		return fmt.Errorf("listen for the redirect: %w; choose another --port", err)
	}
	return nil
}

// Close frees the port.
func (b *Browser) Close() { _ = b.listener.Close() }

// RedirectURI is where the authorization server sends the user back to.
func (b *Browser) RedirectURI() string { return "http://" + b.listener.Addr().String() + callbackPath }

// Say tells the user something.
func (b *Browser) Say(format string, args ...any) {
	fmt.Fprintln(b.Messages, "passmcp:", escape.Terminal(fmt.Sprintf(format, args...)))
}

// Visit waits for the redirect that has this state. Any other request is refused, and the wait goes on.
func (b *Browser) Visit(ctx context.Context, page, state string) (url.Values, error) {
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadTimeout: requestLimit, WriteTimeout: requestLimit, Handler: callback(state, answers)}
	go func() { _ = server.Serve(b.listener) }() // it ends with the shutdown below
	defer func() {
		// The user's page gets a moment to be written.
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer cancel()
		_, _ = server.Shutdown(grace), server.Close()
	}()
	b.Say("log in at %s", page)
	if b.Open {
		if err := open(ctx, page); err != nil {
			b.Say("no browser could be started (%v); open that URL yourself", err)
		}
	}
	select {
	case answer := <-answers:
		return answer, nil
	case <-ctx.Done():
		return nil, errors.Join(errors.New("the login was not finished"), context.Cause(ctx))
	}
}

func callback(state string, answers chan<- url.Values) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if r.URL.Path != callbackPath || subtle.ConstantTimeCompare([]byte(r.URL.Query().Get("state")), []byte(state)) != 1 {
			http.Error(w, "This is not the login that passmcp is waiting for.", http.StatusBadRequest)
			return
		}
		select {
		case answers <- r.URL.Query():
		default:
		}
		fmt.Fprintln(w, "passmcp has the answer. Close this page, and see the terminal.")
	}
}

// open starts the system's browser, which outlives the login.
func open(ctx context.Context, page string) error {
	command := []string{"xdg-open", page}
	switch runtime.GOOS {
	case "darwin":
		command = []string{"open", page}
	case "windows":
		command = []string{"rundll32", "url.dll,FileProtocolHandler", page}
	}
	return exec.CommandContext(context.WithoutCancel(ctx), command[0], command[1:]...).Start() //nolint:gosec // an http URL, and no shell
}
