// Package upstream stands between a server and the services that it calls.
package upstream

import (
	"cmp"
	"context"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"
)

const headerTimeout = 10 * time.Second

// Relay is a forward proxy on loopback, which names the destinations of one stdio server. It opens no TLS.
type Relay struct {
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// OnRequest is told each destination, as the server named it, before anything is sent there.
	OnRequest func(host, port string)
	// Tap, if set, returns the function that is shown what the server sends on one connection.
	Tap func() func([]byte)
	// Stalled makes every destination seem to hang.
	Stalled atomic.Bool

	address netip.AddrPort
	stop    context.CancelFunc
	server  *http.Server
	forward *httputil.ReverseProxy
	// closing keeps a request from starting once Close waits for those under way.
	closing sync.RWMutex
}

// Start listens on a free port.
func (r *Relay) Start(ctx context.Context) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	r.address = netip.MustParseAddrPort(listener.Addr().String())
	ctx, r.stop = context.WithCancel(ctx)
	silent := log.New(io.Discard, "", 0)
	r.forward = &httputil.ReverseProxy{
		Rewrite:   func(p *httputil.ProxyRequest) { p.Out.URL.RawQuery = p.In.URL.RawQuery },
		Transport: &http.Transport{DialContext: r.Dial, DisableKeepAlives: true, DisableCompression: true},
		ErrorLog:  silent, FlushInterval: -1,
	}
	r.server = &http.Server{
		Handler: http.HandlerFunc(r.serve), ErrorLog: silent, ReadHeaderTimeout: headerTimeout,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	go func() { _ = r.server.Serve(tappedListener{listener, r.Tap}) }() // it ends with Close
	return nil
}

// Address is where it listens.
func (r *Relay) Address() netip.AddrPort { return r.address }

// Close ends every connection.
func (r *Relay) Close() {
	r.stop()
	_ = r.server.Close()
	r.closing.Lock()
	defer r.closing.Unlock()
}

func (r *Relay) serve(w http.ResponseWriter, request *http.Request) {
	r.closing.RLock()
	defer r.closing.RUnlock()
	host, port := request.URL.Hostname(), request.URL.Port()
	if host == "" {
		http.Error(w, "this is a forward proxy", http.StatusBadRequest)
		return
	}
	port = cmp.Or(port, map[string]string{"http": "80"}[request.URL.Scheme], "443")
	r.OnRequest(host, port)
	switch {
	case r.Stalled.Load():
		<-request.Context().Done()
	case request.Method == http.MethodConnect:
		r.tunnel(request.Context(), w, net.JoinHostPort(host, port))
	default:
		// The body is taken in whole even if the destination cannot be reached, so that the tap sees it.
		body := request.Body
		request.Body = io.NopCloser(body)
		r.forward.ServeHTTP(w, request)
		_, _ = io.Copy(io.Discard, body)
	}
}

func (r *Relay) tunnel(ctx context.Context, w http.ResponseWriter, address string) {
	upstream, err := r.Dial(ctx, "tcp", address)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer upstream.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	hangUp := func() { _, _ = client.Close(), upstream.Close() }
	defer context.AfterFunc(ctx, hangUp)()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n") // a failure ends the copies too
	var sending sync.WaitGroup
	sending.Go(func() {
		early := io.LimitReader(buffered, int64(buffered.Reader.Buffered()))
		_, _ = io.Copy(upstream, io.MultiReader(early, client))
		if half, ok := upstream.(interface{ CloseWrite() error }); ok {
			_ = half.CloseWrite()
		}
	})
	_, _ = io.Copy(client, upstream)
	hangUp()
	sending.Wait()
}

type tappedListener struct {
	net.Listener
	tap func() func([]byte)
}

func (l tappedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil || l.tap == nil {
		return conn, err
	}
	return tappedConn{conn, l.tap()}, nil
}

type tappedConn struct {
	net.Conn
	see func([]byte)
}

func (c tappedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.see(p[:n])
	return n, err
}
