package wire

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/passmcp/passmcp-action/internal/input/settings"
)

func FuzzEventsDoNotDependOnHowTheyArrive(f *testing.F) {
	for _, seed := range []string{
		"\uFEFFevent: message\r\nid: 1\r\ndata: {}\r\n\r\n", "data: a\rdata: b\r\r: comment\n\ndata\n\n", "retry: -1\nevent\ndata:  x\n\r\ndata: cut",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, stream string) {
		read := func(from io.Reader) (events []string, halted bool) {
			reader := eventReader{budget: &Budget{Limits: settings.Default().Limits, Halt: func(error) { halted = true }}}
			_ = reader.read(from, func(name string, data []byte) error {
				events = append(events, name+"|"+string(data))
				return nil
			})
			return append(events, reader.lastID), halted
		}
		whole, halted := read(strings.NewReader(stream))
		if dripped, _ := read(iotest.OneByteReader(strings.NewReader(stream))); !halted && !slices.Equal(whole, dripped) {
			t.Errorf("read at once it gives %q, and a byte at a time %q", whole, dripped)
		}
	})
}
