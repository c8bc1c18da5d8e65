package textfile

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/passmcp/passmcp-action/internal/text/suggest"
)

// DecodeTOML refuses unknown keys, since a misspelt one would silently change what is checked.
func DecodeTOML(path, text string, into any) error {
	err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(into)
	var (
		unknown *toml.StrictMissingError
		invalid *toml.DecodeError
	)
	switch {
	case errors.As(err, &unknown):
		line, _ := unknown.Errors[0].Position()
		key := unknown.Errors[0].Key()
		name := key[len(key)-1]
		return Errorf(path, line, "unknown key %q%s", name, suggest.Hint(name, keysOf(reflect.TypeOf(into), "toml")))
	case errors.As(err, &invalid):
		line, _ := invalid.Position()
		ourOwnNames := regexp.MustCompile(`^toml: |struct field \S+ |struct \{.*`)
		return Errorf(path, line, "%s", ourOwnNames.ReplaceAllString(strings.Replace(invalid.Error(), "into struct field", "into a value struct field", 1), ""))
	case err != nil:
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// keysOf lists the keys that a type has at any depth, in the format that tag names.
func keysOf(t reflect.Type, tag string) []string {
	var keys []string
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice:
		return keysOf(t.Elem(), tag)
	case reflect.Struct:
		for field := range t.Fields() {
			if key, _, _ := strings.Cut(field.Tag.Get(tag), ","); key != "" {
				keys = append(keys, key)
			}
			keys = append(keys, keysOf(field.Type, tag)...)
		}
	}
	return keys
}

// TableLines returns a function that gives the line of the nth [[name]] table, or 1 if it is written in another way.
func TableLines(text, name string) func(n int) int {
	tables := regexp.MustCompile(`(?m)^[ \t]*\[\[[ \t]*`+name+`[ \t]*\]\]`).FindAllStringIndex(text, -1)
	return func(n int) int {
		if n >= len(tables) {
			return 1
		}
		return LineAt(text, tables[n][0])
	}
}

// KeyLine returns the first line that sets a key in TOML or JSON, or 1 if there is none.
func KeyLine(text, key string) int {
	found := regexp.MustCompile(`(?m)(^[ \t]*|["'])` + regexp.QuoteMeta(key) + `["']?[ \t]*[=:]`).FindStringIndex(text)
	if found == nil {
		return 1
	}
	return LineAt(text, found[0])
}
