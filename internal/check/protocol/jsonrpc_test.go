package protocol_test

import (
	"os"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/record"
)

var (
	everyTransport = []ct.Setup{ct.HTTP, ct.StatelessHTTP, ct.SSE, ct.Stdio}
	emptyResult    = fake.Reply{Result: fake.Object{}}
)

func onMalformed(hook fake.Hook) fake.Option {
	return fake.When(func(call *fake.Call) bool { return call.Malformed }, hook)
}

func onUnknownMethod(hook fake.Hook) fake.Option { return fake.On("passmcp/no-such-method", hook) }

var _ = ct.Add(
	ct.Case{ID: "protocol.ping", Want: "major", Bad: fake.On("ping", fake.Always(fake.Refuse(record.MethodNotFound, "no such method")))},
	ct.Case{
		ID: "protocol.id_echo", Want: "major", Detail: "the id 0", On: everyTransport[:2],
		Bad: fake.When(func(call *fake.Call) bool { return call.Message.Get("id").Str != "" }, func(_ *fake.Call, next func() fake.Reply) fake.Reply {
			reply := next()
			reply.ID = "0"
			return reply
		}),
	},
	ct.Case{ID: "protocol.unknown_method", Name: "accepted", Want: "minor", Bad: onUnknownMethod(fake.Always(emptyResult)), On: everyTransport},
	ct.Case{ID: "protocol.unknown_method", Name: "wrong-code", Want: "warn", Bad: onUnknownMethod(fake.Always(fake.Refuse(record.InvalidParams, "no")))},
	ct.Case{ID: "protocol.unknown_method", Name: "hangs", Want: "major", Detail: "timed out", Bad: onUnknownMethod(fake.Hang), BadRig: ct.Impatient},
	ct.Case{ID: "protocol.malformed_json", Name: "accepted", Want: "minor", Bad: onMalformed(fake.Always(fake.Reply{}))},
	ct.Case{
		ID: "protocol.malformed_json", Name: "exits", Want: "warn", Detail: "exited", On: []ct.Setup{ct.Stdio, ct.DualStdio},
		Bad:  onMalformed(func(*fake.Call, func() fake.Reply) fake.Reply { os.Exit(1); return fake.Reply{} }),
		Good: onMalformed(fake.Always(fake.Reply{})),
	},
)
