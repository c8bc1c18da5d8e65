package wire

import (
	"bufio"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
)

const maxProxyAnswer = 64 << 10

// DialContext connects to an address that the guard allows, through the proxy if there is one.
func (h *HTTP) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	if h.Proxy == nil {
		return h.Guard.DialContext(ctx, network, address)
	}
	conn, err := h.tunnel(ctx, network, address)
	if err != nil {
		return nil, &net.OpError{Op: "dial", Net: network, Err: err}
	}
	return conn, nil
}

// tunnel vets the name here, and hands the proxy the name, since proxies have rules by name.
func (h *HTTP) tunnel(ctx context.Context, network, address string) (net.Conn, error) {
	if _, err := h.Guard.Resolve(ctx, (&url.URL{Host: address}).Hostname()); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, err := (&Guard{Network: h.Guard.Network, AllowPrivate: true}).DialContext(ctx, network, HostPort(h.Proxy))
	if err != nil {
		return nil, fmt.Errorf("reach the proxy: %w", err)
	}
	if h.Proxy.Scheme == "https" {
		conn = tls.Client(conn, h.TLSConfig(h.Proxy.Hostname()))
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err := connect(conn, address, h.Proxy.User); err != nil {
		_ = conn.Close()
		return nil, fmt.Errorf("the proxy %s opened no tunnel: %w", h.Proxy.Host, err)
	}
	return conn, nil
}

func connect(conn net.Conn, address string, user *url.Userinfo) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	// The client speaks first in the tunnel, so the buffer swallows none of the server's bytes.
	response, err := http.ReadResponse(bufio.NewReader(io.LimitReader(conn, maxProxyAnswer)), request) //nolint:bodyclose // the body is the tunnel
	if err == nil && response.StatusCode != http.StatusOK {
		return fmt.Errorf("HTTP %d", response.StatusCode)
	}
	return err
}
