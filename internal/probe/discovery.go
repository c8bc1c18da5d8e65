package probe

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/passmcp/passmcp-action/internal/input/settings"
	"github.com/passmcp/passmcp-action/internal/mcp/authmeta"
	"github.com/passmcp/passmcp-action/internal/record"
)

const (
	noAuthOnStdio = skipError("a stdio server takes its credentials from its environment")
	// metadataLimit is about as long as clients wait for metadata.
	metadataLimit = 10 * time.Second
)

// probeDiscovery meets the server as a client with no credentials does.
func (r *run) probeDiscovery() error {
	if r.target.IsStdio() {
		return noAuthOnStdio
	}
	// Some servers hide from strangers behind a 404 or a redirect, so credentials still get their try.
	k := r.contact(record.Anonymous)
	if !k.opened() && !k.denied() && (r.target.Credentials.IsZero() || k.decisive.Status == 0) {
		return notMCP(k)
	}
	r.oauth.stranger = k.reachTools(record.AnonymousTools)
	note(r, record.StrangerFact, record.Stranger{Answer: r.oauth.stranger.Seq, Denied: isDenial(r.oauth.stranger)})
	switch {
	case r.isProtected(), r.target.Credentials.Client.IsSet():
		r.discoverLogin(metadataLimit, r.isProtected())
	case r.settings.Selects(settings.Discovery):
		// An open server may still ask for a login at its first tool call. Many never answer on a path that they lack.
		r.oauth.aside.Go(func() { r.discoverLogin(asideLimit, false) })
	}
	return nil
}

func notMCP(k *contact) error {
	return fmt.Errorf("no MCP session could be opened: req#%d got %s", k.decisive.Seq, k.decisive.Outcome())
}

// isProtected reports whether a stranger was turned away before the list of tools.
func (r *run) isProtected() bool {
	return isDenial(r.oauth.stranger) || !r.contact(record.Anonymous).opened()
}

// discoverLogin follows the metadata from the challenge to the authorization servers.
func (r *run) discoverLogin(limit time.Duration, protected bool) {
	ctx := r.within(limit)
	r.findResource(ctx)
	issuers := r.oauth.resource.Issuers()
	assumed := r.oauth.resource == nil && protected
	if assumed {
		issuers = []string{authmeta.Origin(r.target.URL)}
	}
	r.oauth.servers = make([]authServer, len(issuers))
	var lookups []func()
	for i, issuer := range issuers {
		lookups = append(lookups, func() { r.oauth.servers[i] = r.findServer(ctx, issuer, assumed) })
	}
	together(lookups...)
	r.classifyPlainHosts(ctx, issuers)
}

// findResource asks every place at once, and goes by the first in a client's order that has the metadata.
func (r *run) findResource(ctx context.Context) {
	advertised := r.oauth.stranger.Challenges().Param("resource_metadata")
	places := authmeta.ResourceMetadataURLs(r.target.URL)
	if authmeta.WebURL(advertised) != nil {
		places = append([]string{advertised}, slices.DeleteFunc(places, func(place string) bool { return place == advertised })...)
	}
	answers := make([]reply, len(places))
	var fetches []func()
	for i, place := range places {
		label := record.WellKnownMetadata
		if place == advertised {
			label = record.AdvertisedMetadata
		}
		fetches = append(fetches, func() { answers[i] = r.fetchMetadata(ctx, label, place) })
	}
	together(fetches...)
	if i := slices.IndexFunc(answers, func(answer reply) bool { return answer.AuthDocument().DescribesResource() }); i >= 0 {
		r.oauth.resource = answers[i].AuthDocument()
		if !slices.ContainsFunc(answers, func(answer reply) bool { return answer.Status >= 400 }) {
			r.fetchMetadata(ctx, record.MissingPage, authmeta.Origin(r.target.URL)+"/passmcp-no-such-page")
		}
	}
}

func (r *run) findServer(ctx context.Context, issuer string, assumed bool) authServer {
	server, lookup := authServer{issuer: issuer}, record.Lookup{Issuer: issuer, Assumed: assumed}
	for _, place := range authmeta.ServerMetadataURLs(authmeta.WebURL(issuer)) {
		answer := r.fetchMetadata(ctx, record.ServerMetadata, place)
		lookup.Tried = append(lookup.Tried, answer.Seq)
		if lookup.Found = answer.AuthDocument().DescribesServer(); lookup.Found {
			server.metadata = answer.AuthDocument()
		}
		if lookup.Found || answer.Failed(record.TimedOut, record.Unreachable, record.Guarded, record.Halted) {
			break
		}
	}
	note(r, record.LookupFact, lookup).Phase = settings.Discovery
	return server
}

func (r *run) fetchMetadata(ctx context.Context, label record.Label, address string) reply {
	answer := r.exchange(ctx, label, r.plainGet(address), r.http.FetchPublic)
	if answer.Phase = settings.Discovery; answer.AuthDocument() != nil {
		r.tryOldTLS(authmeta.WebURL(address))
	}
	return answer
}

// classifyPlainHosts notes where the plain http URLs of the metadata lead, since they are a defect only in public.
func (r *run) classifyPlainHosts(ctx context.Context, issuers []string) {
	addresses := append([]string{r.oauth.stranger.Challenges().Param("resource_metadata")}, issuers...)
	for _, server := range r.oauth.servers {
		for _, member := range authmeta.ServerURLs {
			addresses = append(addresses, server.metadata.Text(member))
		}
	}
	ctx, cancel := context.WithTimeout(ctx, asideLimit)
	defer cancel()
	seen := map[string]bool{}
	for _, address := range addresses {
		if u := authmeta.WebURL(address); u != nil && u.Scheme == "http" && !seen[u.Hostname()] {
			seen[u.Hostname()] = true
			note(r, record.PlainHostFact, record.DNS{Host: u.Hostname(), Class: r.http.Guard.ClassOf(ctx, u.Hostname())}).Phase = settings.Discovery
		}
	}
}
