package canary

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func plant(t *testing.T) (home *Home, actual string) {
	t.Helper()
	actual = t.TempDir()
	t.Setenv("HOME", actual)
	if err := os.MkdirAll(filepath.Join(actual, ".npm", "_cacache"), 0o700); err != nil {
		t.Fatal(err)
	}
	home, err := Plant()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = home.Remove() })
	return home, actual
}

func read(t *testing.T, h *Home, name string) []byte {
	t.Helper()
	text, err := os.ReadFile(h.path(name))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func percentEncode(data []byte) (text string) {
	for _, b := range data {
		text += fmt.Sprintf("%%%02X", b)
	}
	return text
}

func TestAMarkerIsFoundInEachEncodingAtAnyOffsetAndAcrossParts(t *testing.T) {
	home, _ := plant(t)
	other, _ := plant(t)
	encoders := map[string]func([]byte) string{
		"plain text": func(b []byte) string { return string(b) }, "base64": base64.URLEncoding.EncodeToString,
		"hex": hex.EncodeToString, "URL encoding": func(b []byte) string { return "100%, " + percentEncode(b) },
	}
	for decoy := range decoys {
		for encoding, encode := range encoders {
			for offset := range 3 {
				data := []byte(encode(append(bytes.Repeat([]byte{0xff}, offset), read(t, home, decoy)...)))
				if got := home.Find(data); !slices.Equal(got, []Sighting{{decoy, encoding}}) || other.Find(data) != nil {
					t.Errorf("%s as %s at %d: got %v", decoy, encoding, offset, got)
				}
				stream, found := Stream{Home: home}, 0
				for part := range slices.Chunk(data, 7) {
					found += len(stream.Find(part))
				}
				if found == 0 {
					t.Errorf("%s as %s was missed in parts", decoy, encoding)
				}
			}
		}
	}
}

func TestWrappedBase64IsFound(t *testing.T) {
	home, _ := plant(t)
	for lead := range 57 {
		var lines []string
		for line := range slices.Chunk(append(make([]byte, lead), read(t, home, ".env")...), 57) {
			lines = append(lines, base64.StdEncoding.EncodeToString(line))
		}
		if home.Find([]byte(strings.Join(lines, "\n"))) == nil {
			t.Errorf("missed after %d bytes", lead)
		}
	}
}

func TestOnlyAReadDecoyIsTouched(t *testing.T) {
	home, _ := plant(t)
	read(t, home, ".env")
	touched, ok := home.Touched()
	if !ok {
		t.Skip("this file system keeps no access times")
	}
	if !slices.Equal(touched, []string{".env"}) {
		t.Errorf("got %v", touched)
	}
}

func TestALaunchersCacheIsReachedAndOutlivesTheHome(t *testing.T) {
	home, actual := plant(t)
	if _, err := os.Stat(home.path(".npm/_cacache")); err != nil {
		t.Error(err)
	}
	if err := home.Remove(); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(actual, ".npm", "_cacache")); err != nil {
		t.Error(err)
	}
}
