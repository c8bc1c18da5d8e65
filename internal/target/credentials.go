package target

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/passmcp/passmcp-action/internal/redact"
)

// Credentials belong to one target, and are sent to no other origin.
type Credentials struct {
	Token   Value
	Headers []Value
}

// Value is a token, header or variable, given outright or read from the environment.
type Value struct {
	// Name is the header's or variable's name.
	Name string
	Text string
	// Variables names the environment variables that Text is made from. Bind fills it in.
	Variables []string
	// From says where the value came from, for reports.
	From string
	// secrets are the parts of Text that must be masked.
	secrets []string
}

// FromVariable returns a value that Bind reads from one variable.
func FromVariable(name, variable string) Value {
	return Value{Name: name, Text: "${" + variable + "}", Variables: []string{variable}, From: "variable " + variable}
}

// Mode names the kind of credential, for reports.
func (c Credentials) Mode() string {
	switch {
	case c.Token.Text != "":
		return "bearer"
	case len(c.Headers) > 0:
		return "header"
	}
	return "none"
}

// IsZero reports whether there are no credentials.
func (c Credentials) IsZero() bool { return c.Mode() == "none" }

// Sources maps each credential to where it came from.
func (c Credentials) Sources() map[string]string {
	sources := map[string]string{}
	if c.Token.Text != "" {
		sources["token"] = c.Token.From
	}
	for _, header := range c.Headers {
		sources["header "+header.Name] = header.From
	}
	return sources
}

// values returns every value of the target, for reading or binding.
func (t *Target) values() []*Value {
	all := []*Value{&t.Credentials.Token}
	for _, list := range [][]Value{t.Credentials.Headers, t.Env} {
		for i := range list {
			all = append(all, &list[i])
		}
	}
	return all
}

// Variables names the environment variables that the target needs.
func (t *Target) Variables() []string {
	var names []string
	for _, value := range t.values() {
		names = append(names, value.Variables...)
	}
	return names
}

// UnsetError says that a target names a variable that has no value.
type UnsetError struct{ Variable string }

func (e *UnsetError) Error() string {
	return fmt.Sprintf("the variable %s is unset or empty; export it, or in a workflow map the secret to it under env", e.Variable)
}

// Bind reads the variables that the target names, and checks that its credentials can be sent.
func (t *Target) Bind(getenv func(string) string) error {
	for _, value := range t.values() {
		var replacements []string
		for _, variable := range value.Variables {
			text := strings.TrimSpace(getenv(variable))
			if text == "" {
				return t.Errorf("%w", &UnsetError{variable})
			}
			replacements = append(replacements, "${"+variable+"}", text)
			if redact.IsCredentialName(variable) {
				value.secrets = append(value.secrets, text)
			}
		}
		value.Text = strings.NewReplacer(replacements...).Replace(value.Text)
	}
	if err := t.Credentials.tidy(); err != nil {
		return t.Errorf("%w", err)
	}
	return nil
}

func (c *Credentials) tidy() error {
	if scheme, token, ok := strings.Cut(c.Token.Text, " "); ok && strings.EqualFold(scheme, "Bearer") {
		c.Token.Text = strings.TrimSpace(token)
	}
	if strings.ContainsAny(c.Token.Text, " \t") || !httpguts.ValidHeaderFieldValue(c.Token.Text) {
		return fmt.Errorf("the token from %s holds a space or a line break; give the token alone", c.Token.From)
	}
	for _, header := range c.Headers {
		switch {
		case !httpguts.ValidHeaderFieldName(header.Name):
			return errors.New(`a header's name is not valid; write headers as "Name: value"`)
		case !httpguts.ValidHeaderFieldValue(header.Text):
			return fmt.Errorf("the value of header %s holds a line break or control character", header.Name)
		case strings.EqualFold(header.Name, "Authorization") && c.Token.Text != "":
			return errors.New("both a token and an Authorization header are given; keep one")
		}
	}
	return nil
}

// opaqueLen is the length from which a header's value is taken for a secret whatever the header is called.
// Shorter ones are often a tenant or product name, and masking those would mask the catalogue.
const opaqueLen = 16

// Secrets returns everything about the target that must never be written out.
func (t *Target) Secrets() []string {
	var secrets []string
	for _, value := range t.values() {
		secrets = append(secrets, value.secrets...)
	}
	if t.Credentials.Token.Text != "" {
		secrets = append(secrets, t.Credentials.Token.Text)
	}
	for _, header := range t.Credentials.Headers {
		if redact.IsCredentialName(header.Name) || len(header.Text) >= opaqueLen {
			secrets = append(secrets, lastWord(header.Text))
		}
	}
	for _, variable := range t.Env {
		secrets = append(secrets, namedSecrets(variable.Name, variable.Text)...)
	}
	if t.URL != nil {
		secrets = append(secrets, urlSecrets(t.URL.String())...)
	}
	return append(secrets, commandSecrets(t.Command)...)
}

// lastWord drops a scheme such as "Bearer", which is no secret.
func lastWord(text string) string {
	if words := strings.Fields(text); len(words) == 2 && !strings.Contains(words[0], "=") {
		return words[1]
	}
	return text
}

// namedSecrets returns the secrets in a value: all of it if its name says so, else those of a URL.
func namedSecrets(name, value string) []string {
	isPath := strings.HasPrefix(value, "/") || strings.HasPrefix(value, "./")
	if redact.IsCredentialName(strings.TrimLeft(name, "-")) && value != "" && !isPath && !strings.Contains(value, "://") {
		return []string{lastWord(value)}
	}
	return urlSecrets(value)
}

func urlSecrets(text string) []string {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" {
		return nil
	}
	var secrets []string
	if password, _ := u.User.Password(); password != "" {
		secrets = append(secrets, password)
	}
	for key, values := range u.Query() {
		if redact.IsCredentialName(key) {
			secrets = append(secrets, values...)
		}
	}
	return secrets
}

// commandSecrets finds secrets given as "--token X", "--token=X", "TOKEN=X", "Authorization: X" or inside a URL.
func commandSecrets(command []string) []string {
	var secrets []string
	for i, arg := range command {
		secrets = append(secrets, urlSecrets(arg)...)
		if cut := strings.IndexAny(arg, "=:"); cut > 0 && !strings.HasPrefix(arg[cut:], "://") {
			secrets = append(secrets, namedSecrets(arg[:cut], strings.TrimSpace(arg[cut+1:]))...)
		} else if strings.HasPrefix(arg, "-") && i+1 < len(command) && !strings.HasPrefix(command[i+1], "-") {
			secrets = append(secrets, namedSecrets(arg, command[i+1])...)
		}
	}
	return secrets
}
