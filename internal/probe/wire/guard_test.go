package wire

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/passmcp/passmcp-action/internal/record"
)

// paperNetwork connects to nothing. It answers look-ups from a table, and each connection in memory.
type paperNetwork struct {
	hosts  map[string]string
	answer func(*http.Request) string
	dialed []string
}

func (n *paperNetwork) LookupNetIP(_ context.Context, _, host string) (found []netip.Addr, _ error) {
	for address := range strings.FieldsSeq(n.hosts[host]) {
		found = append(found, netip.MustParseAddr(address))
	}
	return found, nil
}

func (n *paperNetwork) DialContext(_ context.Context, _, address string) (net.Conn, error) {
	n.dialed = append(n.dialed, address)
	near, far := net.Pipe()
	go func() {
		defer far.Close()
		for reader := bufio.NewReader(far); ; {
			request, err := http.ReadRequest(reader)
			if err != nil {
				return
			}
			_, _ = io.WriteString(far, "HTTP/1.1 "+n.answer(request)+"\r\nContent-Length: 0\r\n\r\n")
		}
	}()
	return near, nil
}

func onPaper(t *testing.T, n *paperNetwork) *HTTP {
	h := &HTTP{Guard: &Guard{Network: n, TargetHost: "mcp.example"}, Budget: roomyBudget()}
	t.Cleanup(h.Close)
	return h
}

const publicAddress = "93.184.216.34"

func TestAddressesAreClassedByWhatTheyReach(t *testing.T) {
	for class, addresses := range map[record.AddressClass]string{
		record.Public:    publicAddress + " 2606:4700::1 64:ff9b::5db8:d822 ::ffff:93.184.216.34 172.32.0.1 100.128.0.1",
		record.Loopback:  "127.0.0.1 127.9.9.9 ::1 0.0.0.0 :: ::ffff:127.0.0.1 ::127.0.0.1 64:ff9b::7f00:1 2002:7f00:1::",
		record.Private:   "10.0.0.1 172.16.0.1 192.168.1.1 100.64.0.1 fd00::1 ::ffff:10.0.0.1 ::ffff:0:a00:1 2002:a00:1:: 64:ff9b:1::5db8:d822",
		record.LinkLocal: "169.254.1.1 fe80::1 fe80::1%eth0",
		record.Metadata:  "169.254.169.254 ::ffff:169.254.169.254 64:ff9b::a9fe:a9fe 2002:a9fe:a9fe:: fd00:ec2::254 168.63.129.16 100.100.100.200",
		record.Reserved:  "224.0.0.1 ff02::1 255.255.255.255 192.0.2.1 198.18.0.1 2001:db8::1 2001::1",
	} {
		for address := range strings.FieldsSeq(addresses) {
			if got := Classify(netip.MustParseAddr(address)); got != class {
				t.Errorf("%s is %s, want %s", address, got, class)
			}
		}
	}
}

func TestTheGuardDialsOnlyWhatItAllows(t *testing.T) {
	trusting := func(g *Guard) { g.TrustTarget = true }
	allowing := func(g *Guard) { g.AllowPrivate = true }
	for name, c := range map[string]struct {
		target, other string
		set           func(*Guard)
		// dialed is where other.example is connected to; empty means that it is refused.
		dialed string
	}{
		"public to public":       {publicAddress, "8.8.8.8", trusting, "8.8.8.8"},
		"public to private":      {publicAddress, "10.0.0.1", trusting, ""},
		"public to loopback":     {publicAddress, "::ffff:127.0.0.1", trusting, ""},
		"mixed answers":          {publicAddress, "10.0.0.1 8.8.8.8", trusting, "8.8.8.8"},
		"same class":             {"10.0.0.2", "192.168.0.1", trusting, "192.168.0.1"},
		"private to loopback":    {"10.0.0.2", "127.0.0.1", trusting, ""},
		"allowed":                {publicAddress, "10.0.0.1", allowing, "10.0.0.1"},
		"metadata, even allowed": {"169.254.1.1", "169.254.169.254", allowing, ""},
		"only named":             {publicAddress, "8.8.8.8", func(g *Guard) { g.OnlyTargetHost = true }, ""},
		"named by the user": {publicAddress, "10.0.0.1", func(g *Guard) {
			g.TrustTarget, g.OnlyTargetHost, g.NamedHosts = true, true, []string{"Other.example."}
		}, "10.0.0.1"},
	} {
		n := &paperNetwork{hosts: map[string]string{"mcp.example": c.target, "other.example": c.other}}
		g := onPaper(t, n).Guard
		c.set(g)
		if _, err := g.Resolve(t.Context(), "mcp.example"); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		conn, err := g.DialContext(t.Context(), "tcp", "other.example:443")
		if err == nil {
			conn.Close()
		}
		if _, refused := errors.AsType[*RefusalError](err); refused != (c.dialed == "") || strings.TrimSuffix(strings.Join(n.dialed, " "), ":443") != c.dialed {
			t.Errorf("%s: dialed %q with error %v, want %q", name, n.dialed, err, c.dialed)
		}
	}
}

func TestTheTargetCannotMoveInMidRun(t *testing.T) {
	n := &paperNetwork{hosts: map[string]string{"mcp.example": publicAddress}}
	g := &Guard{Network: n, TargetHost: "mcp.example", TrustTarget: true}
	first, _ := g.Resolve(t.Context(), "mcp.example")
	n.hosts["mcp.example"] = "127.0.0.1"
	if second, err := g.Resolve(t.Context(), "MCP.example."); err != nil || len(first) != 1 || !slices.Equal(first, second) {
		t.Errorf("%v became %v, %v", first, second, err)
	}
}

func TestEveryHopIsGuardedAndNoSecretIsRedirected(t *testing.T) {
	for location, want := range map[string]string{"http://inner.example/": "private address", "/again": "in a loop", "file:///etc/passwd": "from http to file"} {
		n := &paperNetwork{
			hosts:  map[string]string{"mcp.example": publicAddress, "inner.example": "10.0.0.1"},
			answer: func(*http.Request) string { return "307 Moved\r\nLocation: " + location },
		}
		h, request := onPaper(t, n), Request{Method: http.MethodGet, URL: "http://mcp.example/"}
		if got := h.FetchPublic(t.Context(), request); got.Failure == nil || !strings.Contains(got.Failure.Message, want) {
			t.Errorf("%s: %+v, want %q", location, got.Failure, want)
		}
		if got := h.Fetch(t.Context(), request); got.Status != http.StatusTemporaryRedirect || got.Redirects != nil {
			t.Errorf("%s: Fetch followed it: %+v", location, got)
		}
		if !slices.Equal(slices.Compact(n.dialed), []string{publicAddress + ":80"}) {
			t.Errorf("%s: dialed %q", location, n.dialed)
		}
	}
}

func TestAProxyCarriesOnlyWhatTheGuardAllows(t *testing.T) {
	n := &paperNetwork{hosts: map[string]string{"mcp.example": publicAddress, "inner.example": "10.0.0.1", "proxy.example": "10.0.0.9"}}
	n.answer = func(r *http.Request) string {
		if hasPassword := r.Header.Get("Proxy-Authorization") == "Basic dTpw"; hasPassword != (r.Method == http.MethodConnect) || !strings.HasPrefix(r.Host, "mcp.example") {
			return "407 No"
		}
		return "200 OK"
	}
	h := onPaper(t, n)
	h.Proxy = &url.URL{Scheme: "http", Host: "proxy.example:3128", User: url.UserPassword("u", "p")}
	if got := h.Fetch(t.Context(), Request{Method: http.MethodGet, URL: "http://mcp.example/"}); got.Status != http.StatusOK {
		t.Errorf("status %d, failure %+v", got.Status, got.Failure)
	}
	if got := h.Fetch(t.Context(), Request{Method: http.MethodGet, URL: "http://inner.example/"}); got.Failure == nil || got.Failure.Kind != record.Guarded {
		t.Errorf("a private host got %+v", got)
	}
	if !slices.Equal(n.dialed, []string{"10.0.0.9:3128"}) {
		t.Errorf("dialed %q", n.dialed)
	}
}

func TestThePacerHoldsEachHostToItsOwnRate(t *testing.T) {
	var pacer Pacer
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	const hourly = 1.0 / 3600
	if errors.Join(pacer.wait(t.Context(), "a", hourly), pacer.wait(t.Context(), "b", hourly)) != nil || pacer.wait(ctx, "a", hourly) == nil {
		t.Error("a host's first request must go at once, and its second must wait")
	}
}

func TestRetryAfterTakesSecondsOrADate(t *testing.T) {
	now := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	for value, want := range map[string]time.Duration{" 7": 7 * time.Second, "Fri, 02 Jan 2026 03:05:05 GMT": time.Minute, "-1": 0, "soon": 0} {
		if got, ok := RetryAfter(value, now); got != want || ok != (want > 0) {
			t.Errorf("%q gave %v, %v", value, got, ok)
		}
	}
}
