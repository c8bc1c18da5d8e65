package record

import (
	"strconv"
	"strings"
)

// Citation ties a finding to its evidence.
type Citation struct {
	// Subject is the item judged, such as "tool:NAME"; empty for the server as a whole.
	Subject string
	// Revision is the one that the evidence was gathered in; empty if it holds for all.
	Revision string
	Seqs     []int
}

// Citer is a value that knows where in the record it comes from.
type Citer interface{ Cite() Citation }

// Cite returns the citation itself.
func (c Citation) Cite() Citation { return c }

// About returns the same evidence for another subject.
func (c Citation) About(subject string) Citation {
	c.Subject = subject
	return c
}

// And adds the evidence of others.
func (c Citation) And(others ...Citer) Citation {
	for _, other := range others {
		c.Seqs = append(c.Seqs[:len(c.Seqs):len(c.Seqs)], other.Cite().Seqs...)
	}
	return c
}

// Cite cites the event, and then those that it refers to.
func (e *Event) Cite() Citation {
	citation := Citation{Subject: e.Subject, Revision: e.Revision, Seqs: []int{e.Seq}}
	for _, seq := range []int{e.Control, e.After, e.Retries} {
		if seq != 0 {
			citation.Seqs = append(citation.Seqs, seq)
		}
	}
	return citation
}

// Cite cites the event that carries the observation.
func (n Noted[T]) Cite() Citation { return n.Event.Cite() }

const referencePrefix = "req#"

// Reference returns how findings and messages name an event, as in "req#12".
func Reference(seq int) string { return referencePrefix + strconv.Itoa(seq) }

// Cited returns the event that a reference names, or nil.
func (r *Record) Cited(reference string) *Event {
	seq, _ := strconv.Atoi(strings.TrimPrefix(reference, referencePrefix)) // 0 names no event
	return r.Event(seq)
}
