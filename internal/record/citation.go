package record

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

// Cite cites the event, and then its control.
func (e *Event) Cite() Citation {
	citation := Citation{Subject: e.Subject, Revision: e.Revision, Seqs: []int{e.Seq}}
	if e.Control != 0 {
		citation.Seqs = append(citation.Seqs, e.Control)
	}
	return citation
}

// Cite cites the event that carries the observation.
func (n Noted[T]) Cite() Citation { return n.Event.Cite() }
