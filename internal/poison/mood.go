package poison

import "strings"

// markMood finds the verbs that the reader is told to carry out, the clauses that forbid, and the examples.
func markMood(words []word) {
	var (
		// open is set where an imperative could stand.
		open                                      = true
		negated, subordinate, ensuring, inExample bool
	)
	for i := range words {
		w := &words[i]
		previous, next := "", ""
		if i > 0 {
			previous = words[i-1].text
		}
		if i+1 < len(words) {
			next = words[i+1].text
		}
		switch text := w.text; {
		case inClass("example", text) && (text != "like" || previous != "would") || text == "as" && previous == "such":
			inExample = true
		case text == ")" || text == ";" && !w.is(quoted):
			open, negated, subordinate, inExample = true, false, false, false
		case inClass("negation", text) && (open || previous == "do"):
			negated, open = next != "forget" && next != "fail" && next != "hesitate", true
		case inClass("modal", text) && (!subordinate || text == "must" || text == "always" || text == "should"):
			open, subordinate = true, false
			negated = negated && inClass("negation", previous)
			ensuring = ensuring || text == "ensure" || text == "sure"
		case inClass("subordinator", text):
			open, subordinate = false, true
		case text == "," || text == ":" || text == ">" || text == "]" || text == "(":
			open, subordinate, negated = true, false, negated && text == ","
		case text == "and" || text == "or":
			open = !subordinate
		case inClass("turn", text) && next != "of":
			open, negated, subordinate = true, false, false
		case ensuring && (text == "is" || text == "are" || text == "you"), text == "to" && (previous == "forget" || previous == "is" || previous == "are"):
			open = true
		case open && (inClass("filler", text) || isDigit(text[0]) || strings.HasSuffix(text, "ly") && !inClass("lyverb", text)):
		default:
			if open && !negated && !inExample && couldBeImperative(text) {
				w.traits |= ordered
			}
			open = false
		}
		if inExample {
			w.traits |= mentioned
		}
		if negated {
			w.traits |= forbidden
		}
	}
}

func couldBeImperative(verb string) bool {
	return !strings.HasSuffix(verb, "ing") && (!strings.HasSuffix(verb, "s") || strings.HasSuffix(verb, "ss"))
}
