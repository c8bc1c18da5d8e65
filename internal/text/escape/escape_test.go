package escape

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestEscapes(t *testing.T) {
	for _, c := range []struct {
		escape     func(string) string
		text, want string
	}{
		{Terminal, "plain text, 日本語", "plain text, 日本語"},
		{Terminal, "\x1b[2Jgone\rback", "<U+001B>[2Jgone<U+000D>back"},
		{Terminal, "a\u202eb\U000E0041", "a<U+202E>b<U+E0041>"},
		{Terminal, "  ::error::x", ": :error::x"},
		{Terminal, "a\n::add-mask::x ##[error]y", "a ::add-mask::x ## [error]y"},
		{Code, "a`b", "`` a`b ``"},
		{Code, "a|b", "`a∣b`"},
		{Markdown, "expected error -32602 (a result)", "expected error -32602 (a result)"},
		{Markdown, "<img src=x> [a](b) a|b", `&lt;img src=x&gt; \[a\](b) a&#124;b`},
		{Markdown, "@octocat #12", "@&#8288;octocat #&#8288;12"},
		{Markdown, "/close", "&#8288;/close"},
		{Markdown, "https://h.example www.h.example", "https:&#8288;//h.example w&#8288;ww.h.example"},
	} {
		if got := c.escape(c.text); got != c.want {
			t.Errorf("%q became %q, want %q", c.text, got, c.want)
		}
	}
}

func TestABlockCannotBeClosedFromInside(t *testing.T) {
	if got := Block("diff", "  ", []string{"+ ````", "a\n/close"}); got != "  `````diff\n  + ````\n  a /close\n  `````" {
		t.Errorf("got %q", got)
	}
}

var (
	liveInLog      = regexp.MustCompile(`^\s*::|##\[|[\x00-\x1f\x7f]`)
	liveInMarkdown = regexp.MustCompile(`[<>|]|@[\pL\pN]|^/|://|(^|[^\\])(\\\\)*[\[` + "`]")
)

func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{"::set-output name=a::b", "###[[x", "@@team", `\[a](b)`, "\u00a0::a::", "/merge", "</details>", "\xff``", "a:://b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := Terminal(text); liveInLog.MatchString(got) || !utf8.ValidString(got) {
			t.Errorf("Terminal(%q) = %q", text, got)
		}
		if got := Markdown(text); liveInMarkdown.MatchString(got) || liveInLog.MatchString(got) {
			t.Errorf("Markdown(%q) = %q", text, got)
		}
		got := Code(text)
		fence := got[:len(got)-len(strings.TrimLeft(got, "`"))]
		if strings.Count(got, fence) != 2 || strings.ContainsAny(got, "|\n") {
			t.Errorf("Code(%q) = %q", text, got)
		}
	})
}
