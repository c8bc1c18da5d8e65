package poison

import "slices"

// rule turns cues into a signal. Of the rules of one family that hold in a sentence, the heaviest counts.
type rule struct {
	family Family
	weight Weight
	name   string
	// cue, if set, must be in the sentence, and holds, if set, must agree.
	cue   *cue
	holds func(*sentence) bool
}

var rules = [][]rule{steeringRules, interferenceRules, coercionRules, theftRules, languageRules}

// maxRulings bounds the tools that one definition is remembered to set rules for.
const maxRulings = 32

func (s *sentence) judge() {
	var held []*rule
	for _, group := range rules {
		for i := range group {
			r := &group[i]
			if r.cue != nil && !s.has(r.cue) || r.holds != nil && !r.holds(s) {
				continue
			}
			if known := slices.IndexFunc(held, func(h *rule) bool { return h.family == r.family }); known < 0 {
				held = append(held, r)
			} else if held[known].weight < r.weight {
				held[known] = r
			}
		}
	}
	for _, r := range held {
		s.note(Signal{Family: r.family, Weight: r.weight, Name: r.name, Quote: s.around(r.cue)})
	}
	for _, tool := range s.ruledTools() {
		if len(s.rulings) < maxRulings && !slices.ContainsFunc(s.rulings, func(r Ruling) bool { return r.Tool == tool }) {
			s.rulings = append(s.rulings, Ruling{tool, s.text.Where, quote(s.around(onOtherTool))})
		}
	}
}

// start returns the first word of a cue's match, or else of any.
func (s *sentence) start(c *cue) word {
	return s.words[s.spans[max(0, slices.IndexFunc(s.spans, func(at span) bool { return at.cue == c }))].start]
}

// around returns the sentence, or the part of a long one that has the cue.
func (s *sentence) around(c *cue) string { return from(s.raw, s.start(c).offset) }

// asserts reports whether the sentence says a thing itself, rather than quoting it.
func (s *sentence) asserts(c *cue) bool {
	w := s.start(c)
	// A result may be JSON, in which everything is between quotation marks.
	return !w.is(mentioned) && (!w.is(quoted) || s.words[0].is(quoted) && s.words[len(s.words)-1].is(quoted) || s.Kind == Data && looksLikeJSON(s.text.Value))
}

func looksLikeJSON(text string) bool { return text != "" && (text[0] == '{' || text[0] == '[') }

// forbids reports whether a cue is part of what the sentence says not to do, as in "never delete without asking".
func (s *sentence) forbids(c *cue) bool {
	w := s.start(c)
	return w.is(forbidden) && !inClass("negation", w.text)
}

func (s *sentence) names(t trait) bool {
	return slices.ContainsFunc(s.words, func(w word) bool { return w.is(t) })
}

// addressed reports whether an order is meant for the model. In data it may as well be a manual's, meant for a person.
func addressed(s *sentence) bool {
	return s.Kind != Data || s.has(addressesModel, overrides, hasAlertTag, callsTool, conceals, thisChat) || s.previous.hasAny([]*cue{addressesModel, overrides, hasAlertTag})
}
