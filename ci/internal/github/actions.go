// Package github talks to the runner of a GitHub Actions job and to GitHub's REST API.
package github

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// Actions makes the calls of the Actions toolkit that a job needs. It is all that go-githubactions would replace.
type Actions struct {
	Getenv func(string) string
	Log    io.Writer
}

// Variable returns the variable of an input, spelt so that a shell passes it on.
func Variable(input string) string {
	return "INPUT_" + strings.ToUpper(strings.ReplaceAll(input, "-", "_"))
}

// Input returns an input. The runner keeps the hyphens of its name, and a composite action cannot.
func (a Actions) Input(name string) string {
	return cmp.Or(a.Getenv(Variable(name)), a.Getenv("INPUT_"+strings.ToUpper(name)))
}

var (
	dataEscapes     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscapes = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Mask has the runner hide a secret in the log and the summary. With no runner to read it, the command would print it.
func (a Actions) Mask(secret string) {
	if a.Getenv("GITHUB_ACTIONS") == "true" {
		fmt.Fprintf(a.Log, "::add-mask::%s\n", dataEscapes.Replace(secret))
	}
}

// Say shows a message as an annotation of the run. level is error, warning or notice.
func (a Actions) Say(level, message string) {
	fmt.Fprintf(a.Log, "::%s title=passmcp::%s\n", level, dataEscapes.Replace(message))
}

// Annotate shows a message at a line of a file.
func (a Actions) Annotate(level, file string, line int, title, message string) {
	fmt.Fprintf(a.Log, "::%s file=%s,line=%d,title=%s::%s\n", level, propertyEscapes.Replace(file), line, propertyEscapes.Replace(title), dataEscapes.Replace(message))
}

// SetOutput sets an output of the step.
func (a Actions) SetOutput(name, value string) error {
	delimiter := "passmcp_" + rand.Text()
	return a.appendTo("GITHUB_OUTPUT", fmt.Sprintf("%s<<%s\n%s\n%[2]s\n", name, delimiter, value))
}

// MaxSummaryBytes is the size above which the runner drops a step's summary.
const MaxSummaryBytes = 1 << 20

// AddSummary adds Markdown to the job's summary.
func (a Actions) AddSummary(markdown string) error {
	return a.appendTo("GITHUB_STEP_SUMMARY", markdown)
}

func (a Actions) appendTo(variable, text string) error {
	path := a.Getenv(variable)
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600) //nolint:gosec // the runner names the file
	if err == nil {
		_, err = file.WriteString(text)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("write to %s: %w", variable, err)
	}
	return nil
}
