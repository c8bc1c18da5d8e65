package plan

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/passmcp/passmcp-action/internal/redact"
	"github.com/passmcp/passmcp-action/internal/target"
	"github.com/passmcp/passmcp-action/internal/textfile"
	"github.com/passmcp/passmcp-action/internal/wire"
)

const (
	tokenVariable = "PASSMCP_TOKEN" //nolint:gosec // a variable's name
	maxTokenBytes = 64 << 10
)

// tokenFlags are the ways to give a bearer token for the whole run.
type tokenFlags struct {
	value, variable, file string
	stdin                 bool
}

func credentialFlags(b *Builder) func() error {
	var token tokenFlags
	b.Flags.StringVar(&token.variable, "token-env", "", "read a bearer token from the variable `NAME`")
	b.Flags.StringVar(&token.file, "token-file", "", "read a bearer token from this `file`")
	b.Flags.BoolVar(&token.stdin, "token-stdin", false, "read a bearer token from standard input")
	b.Flags.StringVar(&token.value, "token", "", "a bearer token; other users of this machine can see it, so prefer --token-env")
	headers := b.Flags.StringArray("header", nil, "send this `header`, as 'Name: value'; ${NAME} in it reads a variable")
	share := b.Flags.Bool("share-token", false, "send the token and headers to targets on several origins")
	return func() (err error) {
		var shared target.Credentials
		if shared.Headers, err = b.parseHeaders(*headers); err != nil {
			return err
		}
		if shared.Token, err = b.readToken(token); err != nil {
			return err
		}
		if err := b.handOut(shared, *share); err != nil {
			return err
		}
		return b.bind()
	}
}

func (b *Builder) parseHeaders(texts []string) ([]target.Value, error) {
	var headers []target.Value
	for i, text := range texts {
		cut := strings.IndexAny(text, ":=")
		if cut < 1 {
			return nil, fmt.Errorf("--header number %d has no name; write it as 'Name: value'", i+1)
		}
		header := target.Template(strings.TrimSpace(text[:cut]), strings.TrimSpace(text[cut+1:]), "--header")
		if redact.IsCredentialName(header.Name) && len(header.Variables) == 0 {
			b.warn("other users of this machine can see the value of --header %[1]s; prefer '%[1]s: ${VARIABLE}'", header.Name)
		}
		headers = append(headers, header)
	}
	return headers, nil
}

func (b *Builder) readToken(token tokenFlags) (target.Value, error) {
	given := slices.DeleteFunc([]string{"token-env", "token-file", "token-stdin", "token"}, func(name string) bool { return !b.Flags.Changed(name) })
	value, err := target.Value{Text: token.value, From: "--token"}, error(nil)
	switch {
	case len(given) > 1:
		return value, fmt.Errorf("--%s and --%s both give a token; keep one", given[0], given[1])
	case len(given) == 0 && b.Getenv(tokenVariable) != "" && slices.ContainsFunc(b.Targets, takesSharedCredentials):
		return target.FromVariable("", tokenVariable), nil
	case len(given) == 0:
		return target.Value{}, nil
	case given[0] == "token-env" && !target.IsVariableName(token.variable):
		return value, errors.New("--token-env takes the name of a variable, such as MCP_TOKEN, not its value")
	case given[0] == "token-env":
		return target.FromVariable("", token.variable), nil
	case given[0] == "token-file":
		value.From = "file " + token.file
		value.Text, err = textfile.Read(token.file)
	case given[0] == "token-stdin":
		value.From = "standard input"
		value.Text, err = readText(b.Stdin)
	default:
		b.warn("other users of this machine can see the value of --token; prefer --token-env, --token-file or --token-stdin")
	}
	if err != nil {
		return value, fmt.Errorf("read the token: %w", err)
	}
	if value.Text = strings.TrimSpace(value.Text); value.Text == "" {
		return value, fmt.Errorf("the token from %s is empty", value.From)
	}
	return value, nil
}

func readText(from io.Reader) (string, error) {
	if from == nil {
		return "", errors.New("there is no standard input")
	}
	raw, err := io.ReadAll(io.LimitReader(from, maxTokenBytes))
	if err != nil {
		return "", err
	}
	return textfile.Decode(raw)
}

func takesSharedCredentials(t *target.Target) bool { return !t.IsStdio() && t.Credentials.IsZero() }

// handOut gives the run's credentials to the HTTP targets that have none of their own.
func (b *Builder) handOut(shared target.Credentials, acrossOrigins bool) error {
	if shared.IsZero() {
		return nil
	}
	origins := map[string]bool{}
	for _, t := range b.Targets {
		if takesSharedCredentials(t) {
			origins[wire.Origin(t.URL)] = true
			t.Credentials = shared
			t.Credentials.Headers = slices.Clone(shared.Headers)
		}
	}
	switch names := slices.Sorted(maps.Keys(origins)); {
	case len(names) > 1 && !acrossOrigins:
		return fmt.Errorf("one credential would go to both %s and %s; give each target its own in passmcp.toml, or pass --share-token", names[0], names[1])
	case !slices.ContainsFunc(b.Targets, func(t *target.Target) bool { return !t.IsStdio() }):
		return errors.New("a token or header is given, but every target is a stdio server; pass it a variable with --stdio-env NAME")
	case len(names) == 0:
		b.warn("the run's token and headers are not used, since every HTTP target has its own")
	}
	return nil
}

// bind reads the variables that the targets name.
func (b *Builder) bind() error {
	for _, t := range b.Targets {
		err := t.Bind(b.Getenv)
		if _, unset := errors.AsType[*target.UnsetError](err); unset && b.OnUnset != nil {
			err = b.OnUnset(t, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
