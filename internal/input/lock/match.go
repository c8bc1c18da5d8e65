package lock

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/text/hostname"
)

// Identity is how a run knows a target.
type Identity struct {
	Name, Endpoint string
	// Named reports that the user chose the name. It then counts, and the endpoint does not.
	Named bool
	// Alone reports that the run has no other target.
	Alone bool
}

// Find returns the key of a target's entry.
func (f *File) Find(id Identity) (key string, ok bool) {
	// An imported entry has no name, so it is known by its endpoint even to a target that has one.
	byEndpoint := func(same func(a, b string) bool) func(string, Entry) bool {
		return func(_ string, e Entry) bool {
			return (!id.Named || e.ImportedFrom != "") && same(e.Endpoint, id.Endpoint)
		}
	}
	for _, matches := range []func(string, Entry) bool{
		func(key string, _ Entry) bool { return id.Named && key == id.Name },
		byEndpoint(func(a, b string) bool { return a == b }),
		func(key string, _ Entry) bool { return key == id.Name },
		byEndpoint(func(a, b string) bool { return withoutLocalPort(a) == withoutLocalPort(b) }),
		func(_ string, e Entry) bool {
			return id.Alone && len(f.Targets) == 1 && (!id.Named || e.ImportedFrom == settings.PassmcpBaseline)
		},
	} {
		if keys := slices.DeleteFunc(f.Keys(), func(key string) bool { return !matches(key, f.Targets[key]) }); len(keys) == 1 {
			return keys[0], true
		}
	}
	return "", false
}

// Keys returns the keys of the entries, in order.
func (f *File) Keys() []string { return slices.Sorted(maps.Keys(f.Targets)) }

// withoutLocalPort drops what changes from run to run in the URL of a server on this machine.
func withoutLocalPort(endpoint string) string {
	u, err := url.Parse(endpoint)
	if err != nil {
		return endpoint
	}
	if hostname.IsLoopback(u.Hostname()) {
		u.Host = hostname.Plain(hostname.Named(u.Hostname()))
	}
	return u.String()
}

// Pin is a target with what it lists now.
type Pin struct {
	Identity
	// Server is the name that the server gives itself.
	Server string
	settings.Pinned
}

// Put pins targets. It replaces only what is surely a target's own entry, and so never drops another's.
func (f *File) Put(pins ...*Pin) {
	keys := make([]string, len(pins))
	for i, pin := range pins {
		if key, ok := f.Find(pin.Identity); ok && f.isOwn(key, pin) && !slices.Contains(keys, key) {
			keys[i] = key
		}
	}
	for i, pin := range pins {
		key, entry := keys[i], Entry{Pinned: pin.Pinned}
		if !pin.Named {
			entry.Endpoint, entry.Server = pin.Endpoint, pin.Server
		}
		switch old := f.Targets[key]; {
		case key == "" || old.ImportedFrom != "":
			delete(f.Targets, key)
			key = f.freeKey(pin.Identity)
		case old.Endpoint == "":
			entry.Endpoint, entry.Server = "", ""
		case withoutLocalPort(old.Endpoint) == withoutLocalPort(entry.Endpoint) && len(f.Targets) == 1:
			entry.Endpoint = old.Endpoint // a new port is no change to review
		}
		f.Targets[key] = entry
	}
}

// isOwn tells a server that has moved from another one with a like address, by its name and by what it lists.
func (f *File) isOwn(key string, pin *Pin) bool {
	entry := f.Targets[key]
	if entry.Endpoint == pin.Endpoint || key == pin.Name && (pin.Named || entry.Endpoint == "") || entry.ImportedFrom == settings.PassmcpBaseline {
		return true
	}
	shared := 0
	for subject := range entry.Items {
		if pin.Items[subject] != nil {
			shared++
		}
	}
	return (entry.Server == "" || entry.Server == pin.Server) && 2*shared >= min(len(entry.Items), len(pin.Items))
}

func (f *File) freeKey(id Identity) string {
	if _, taken := f.Targets[id.Name]; !taken || id.Named {
		return id.Name
	}
	sum := sha256.Sum256([]byte(id.Endpoint))
	return fmt.Sprintf("%s-%x", id.Name, sum[:4])
}
