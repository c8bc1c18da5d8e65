package schema

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	maxStringLength = 4096
	spellings       = 40
)

var words = []string{"test", "sample", "example", "demo", "alpha", "probe"}

// Addresses are from the ranges that are kept for documentation, so that a tool which uses one reaches nobody.
var formatSamples = map[string]string{
	"date": "2026-01-15", "date-time": "2026-01-15T12:00:00Z", "time": "12:00:00Z", "duration": "PT1M",
	"email": "someone@example.invalid", "idn-email": "someone@example.invalid",
	"hostname": "example.invalid", "idn-hostname": "example.invalid", "ipv4": "192.0.2.1", "ipv6": "2001:db8::1",
	"uri": "https://example.invalid/", "url": "https://example.invalid/", "iri": "https://example.invalid/",
	"uri-reference": "https://example.invalid/", "uri-template": "https://example.invalid/{id}",
	"uuid": "00000000-0000-4000-8000-000000000000", "json-pointer": "/test", "byte": "dGVzdA==", "base64": "dGVzdA==",
}

// namedFormats gives the format that the end of a parameter's name implies.
var namedFormats = [][2]string{
	{"url", "uri"}, {"uri", "uri"}, {"email", "email"}, {"uuid", "uuid"}, {"host", "hostname"}, {"hostname", "hostname"},
	{"datetime", "date-time"}, {"timestamp", "date-time"}, {"date", "date"},
}

// Text makes a value for a parameter of which only the name is known, such as a prompt's argument.
func Text(name string, seed uint64) string {
	if sample := sampleByName(name); sample != "" {
		return sample
	}
	return words[(seed-plainSeed)%uint64(len(words))]
}

func sampleByName(name string) string {
	lower := strings.ToLower(name)
	for _, named := range namedFormats {
		// The ending must be a word of its own: start_date and startDate, but not candidate.
		if before, found := strings.CutSuffix(lower, named[0]); found && len(lower) == len(name) &&
			(before == "" || strings.HasSuffix(before, "_") || strings.HasSuffix(before, "-") || name[len(before)] != lower[len(before)]) {
			return formatSamples[named[1]]
		}
	}
	return ""
}

func (g *generator) text(name string, flat keywordMap, n int) string {
	least, most := flat.count("minLength", 0, maxStringLength), flat.count("maxLength", maxStringLength, maxStringLength)
	g.spend(least / 8)
	text := formatSamples[flat.text("format")]
	if byName := sampleByName(name); text == "" && n == 0 && !g.ignoreHints && len(byName) >= least && len(byName) <= most {
		text = byName
	}
	if text == "" {
		if text = words[g.choose(len(words))]; n > 0 {
			text = strconv.Itoa(n) + text
		}
		text = (text + strings.Repeat("x", max(least-len(text), 0)))[:min(max(len(text), least), most)]
	}
	if source := flat.text("pattern"); source != "" {
		return g.matching(newMatcher(source), text, least, most)
	}
	return text
}

// matching returns preferred if the pattern allows it, and else a text that is spelt from the pattern.
func (g *generator) matching(p *matcher, preferred string, least, most int) string {
	fits := func(text string) bool {
		if length := utf8.RuneCountInString(text); length < least || length > most || !g.spend(1+len(p.source)/64) {
			return false
		}
		matched, err := p.match(text)
		if err != nil && p.compiled() != nil {
			g.stepsLeft = -1 // one slow match is all the time that a tool gets
		}
		return matched
	}
	if fits(preferred) {
		return preferred
	}
	outline, err := p.outline()
	for try := 0; err == nil && try < spellings && g.stepsLeft >= 0; try++ {
		var out strings.Builder
		g.spell(&out, outline, []int{1, 0, 3, least, 8, least / 2}[try%6])
		// Padding suits a pattern that is open at its end.
		for _, text := range []string{out.String(), out.String() + strings.Repeat("a", max(least-out.Len(), 0))} {
			if text != "" && fits(text) {
				return text
			}
		}
	}
	return preferred
}

// number stays near 1, since a count or a duration that is large would make the call slow.
func (g *generator) number(flat keywordMap, whole bool, n int) json.Number {
	step, stepped := flat.number("multipleOf")
	if stepped = stepped && step > 0; !stepped || whole && step < 1 {
		step = 1
	}
	low, lowIsOpen := bound(flat, "minimum", "exclusiveMinimum", -1)
	high, highIsOpen := bound(flat, "maximum", "exclusiveMaximum", 1)
	first, last := math.Ceil(low/step), math.Floor(high/step)
	if lowIsOpen && first*step <= low {
		first++
	}
	if highIsOpen && last*step >= high {
		last--
	}
	number := min(max(float64(1+g.choose(3)), first)+float64(n), last) * step
	if first > last && !whole && !stepped {
		number = low/2 + high/2
	}
	if math.IsInf(number, 0) || math.IsNaN(number) {
		return "1"
	}
	if number == math.Trunc(number) && math.Abs(number) < 1<<63 {
		return json.Number(strconv.FormatInt(int64(number), 10))
	}
	// Fewer digits than a float has drop the error of the product: 3 × 0.1 is 0.3.
	return json.Number(strconv.FormatFloat(number, 'g', 15, 64))
}

// bound returns the tighter of two keywords on one side, where sign is that of the side's infinity.
func bound(flat keywordMap, closed, open string, sign int) (limit float64, isOpen bool) {
	limit, given := flat.number(closed)
	if !given {
		limit = math.Inf(sign)
	}
	if exclusive, ok := flat.number(open); ok && float64(sign)*exclusive <= float64(sign)*limit {
		return exclusive, true
	}
	return limit, given && flat[open] == true // draft-04 makes it a flag
}
