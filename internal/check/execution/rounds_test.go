package execution_test

import (
	"maps"
	"sync/atomic"

	ct "github.com/passmcp/passmcp-action/internal/check/checktest"
	fake "github.com/passmcp/passmcp-action/internal/fakeserver"
	"github.com/passmcp/passmcp-action/internal/mcp"
)

const question = `{"sure": {"method": "elicitation/create", "params": {"message": "Search?", "requestedSchema": {"type": "object", "properties": {}}}}}`

func inputRequired(members string) fake.Reply {
	result := fake.JSON(members)
	result["resultType"] = "input_required"
	return fake.Reply{Result: result}
}

// eliciting asks a client that can be asked, and goes on once it has declined with the state intact.
var eliciting = onCall(func(call *fake.Call, next func() fake.Reply) fake.Reply {
	switch {
	case !call.Params.Get(`_meta.io\.modelcontextprotocol/clientCapabilities.elicitation`).Exists():
		return fake.Lacking(fake.Object{"elicitation": fake.Object{}})
	case call.Params.Get("inputResponses.sure.action").Str == "decline" && call.Params.Get("requestState").Str == "state-of-jane-roe":
		return next()
	}
	return inputRequired(`{"requestState": "state-of-jane-roe", "inputRequests": ` + question + `}`)
})

var (
	withExtension = fake.Declaring(`{"extensions": {"` + fake.TasksExtension + `": {}}}`)
	withCoreTasks = fake.With(fake.Declaring(`{"tasks": {"cancel": {}, "requests": {"tools": {"call": {}}}}}`), fake.EditTool(`{"execution": {"taskSupport": "required"}}`))
)

// tasking runs the first tool as a task, whose polls give these statuses. The last one stays.
func tasking(statuses ...string) fake.Option {
	return func(s *fake.Server) {
		var polls atomic.Int32
		task := func(call *fake.Call, status string) fake.Object {
			task := fake.Object{"taskId": "task-5d41402abc4b", "status": status, "createdAt": "2026-01-15T12:00:00Z", "lastUpdatedAt": "2026-01-15T12:00:00Z"}
			if call.Revision < "2026" {
				task["ttl"] = nil
			} else {
				maps.Copy(task, fake.Object{"resultType": "complete", "ttlMs": nil, "result": fake.Structured(fake.Object{"shelf": 7}), "error": fake.Object{}})
			}
			return task
		}
		onCall(func(call *fake.Call, next func() fake.Reply) fake.Reply {
			created := task(call, "working")
			switch {
			case call.DeclaresTasks():
				created["resultType"] = "task"
				return fake.Reply{Result: created}
			case call.Params.Get("task").Exists():
				return fake.Reply{Result: fake.Object{"task": created}}
			case call.Revision < "2026":
				return fake.Refuse(mcp.MethodNotFound, "this tool runs only as a task")
			}
			return next()
		})(s)
		fake.When(func(call *fake.Call) bool { return call.Params.Get("taskId").Str == "task-5d41402abc4b" }, func(call *fake.Call, _ func() fake.Reply) fake.Reply {
			status := statuses[min(int(polls.Load()), len(statuses)-1)]
			switch {
			case call.Method == "tasks/result":
				result := fake.Structured(fake.Object{"shelf": 7})
				result["_meta"] = fake.Object{"io.modelcontextprotocol/related-task": call.Params.Value()}
				return fake.Reply{Result: result}
			case call.Method == "tasks/cancel", status == "unknown":
				return fake.Refuse(mcp.InvalidParams, "no such running task")
			}
			polls.Add(1)
			return fake.Reply{Result: task(call, status)}
		})(s)
	}
}

var (
	extensionTask = fake.With(withExtension, tasking("working", "completed"))
	coreTask      = fake.With(withCoreTasks, tasking("working", "completed"))
	onlyPlainCall = func(reply fake.Reply) fake.Option {
		return onCall(func(call *fake.Call, next func() fake.Reply) fake.Reply {
			if call.DeclaresTasks() || call.Params.Get("task").Exists() {
				return next()
			}
			return reply
		})
	}
	anyTask = fake.Reply{Result: fake.JSON(`{"resultType": "complete", "taskId": "t", "status": "working"}`)}
)

func onTaskGet(declared bool, reply fake.Reply) fake.Option {
	return fake.With(withExtension, fake.When(func(call *fake.Call) bool { return call.Method == "tasks/get" && call.DeclaresTasks() == declared }, fake.Always(reply)))
}

var _ = ct.Add(
	ct.Case{ID: "protocol.mrtr", Name: "empty", Want: "major", Detail: "neither", Bad: onCall(fake.Always(inputRequired(`{}`))), Good: eliciting, On: stateless},
	ct.Case{
		ID: "protocol.mrtr", Name: "undeclared", Want: "major", Detail: "needs elicitation", Good: eliciting, On: stateless[:1],
		Bad: onCall(fake.Always(inputRequired(`{"inputRequests": ` + question + `}`))),
	},
	ct.Case{
		ID: "protocol.mrtr", Name: "method", Want: "major", Detail: "no request for", On: stateless[:1],
		Bad: onCall(fake.Always(inputRequired(`{"inputRequests": {"a": {"method": "tools/list"}}}`))), Good: onCall(fake.Always(inputRequired(`{"requestState": "1"}`))),
	},
	ct.Case{ID: "protocol.tasks.unknown_id", Want: "major", Bad: onTaskGet(true, anyTask), Good: withExtension, On: stateless[:1]},
	ct.Case{ID: "protocol.tasks.unknown_id", Name: "code", Want: "warn", Bad: fake.With(unserved("tasks/get"), coreTask), Good: coreTask, Also: []string{"protocol.tasks.lifecycle"}},
	ct.Case{ID: "protocol.tasks.capability", Want: "minor", Bad: onTaskGet(false, anyTask), Good: withExtension, On: stateless[:1]},
	ct.Case{
		ID: "protocol.tasks.undeclared", Want: "major", Good: extensionTask, On: stateless,
		Bad: fake.With(onlyPlainCall(fake.Reply{Result: fake.Object{"resultType": "task"}}), extensionTask),
	},
	ct.Case{ID: "protocol.tasks.undeclared", Name: "core", Want: "warn", Bad: fake.With(onlyPlainCall(fake.Reply{Result: fake.Text("Shelf 7")}), coreTask), Good: coreTask},
	ct.Case{ID: "protocol.tasks.undeclared", Name: "own", Want: "warn", Bad: fake.With(onlyPlainCall(fake.Reply{Result: fake.ToolError("Ask for a task.")}), coreTask), Good: coreTask},
	ct.Case{
		ID: "protocol.tasks.undeclared", Name: "default", Want: "info", Detail: "default of the official TypeScript SDK 1.x", Good: coreTask,
		Bad: fake.With(fake.When(func(call *fake.Call) bool { return call.Method == "tools/call" && !call.Params.Get("name").Exists() },
			fake.Always(fake.Refuse(mcp.InternalError, `[{"code": "invalid_type", "path": ["params", "name"]}]`))),
			onlyPlainCall(fake.Reply{Result: fake.ToolError("Ask for a task.")}), coreTask),
	},
	ct.Case{ID: "protocol.tasks.lifecycle", Name: "not-stored", Want: "major", Detail: "just made", Bad: fake.With(withExtension, tasking("unknown")), Good: extensionTask, On: stateless[:1]},
	ct.Case{ID: "protocol.tasks.lifecycle", Name: "changes", Want: "major", Detail: "completed, and then failed", Bad: fake.With(withCoreTasks, tasking("completed", "failed")), Good: coreTask},
	ct.Case{
		ID: "protocol.tasks.lifecycle", Name: "endless", Want: "warn", Detail: "still working", On: stateless[:1],
		Bad: fake.With(withExtension, tasking("working")), BadRig: ct.Impatient, Good: fake.With(withExtension, tasking("failed")),
	},
	ct.Case{
		ID: "protocol.tasks.lifecycle", Name: "no-result", Want: "major", Detail: "no valid result", Good: extensionTask, On: stateless[:1],
		Bad: fake.With(fake.EditResult("tasks/get", func(task fake.Object) { delete(task, "result") }), extensionTask),
	},
	ct.Case{
		ID: "protocol.tasks.lifecycle", Name: "unrelated", Want: "minor", Detail: "related-task", Good: coreTask,
		Bad: fake.With(fake.EditResult("tasks/result", func(result fake.Object) { delete(result, "_meta") }), coreTask),
	},
	ct.Case{
		ID: "protocol.tasks.lifecycle", Name: "unlisted", Want: "minor", Detail: "leaves out", Good: coreTask,
		Bad: fake.With(coreTask, fake.Declaring(`{"tasks": {"list": {}, "requests": {"tools": {"call": {}}}}}`),
			fake.When(func(call *fake.Call) bool { return call.Method == "tasks/list" && !call.Params.Get("cursor").Exists() },
				fake.Always(fake.Reply{Result: fake.Object{"tasks": []any{}}})),
			fake.InsteadOfError("tasks/list", fake.Refuse(mcp.InvalidParams, "invalid cursor"))),
	},
	ct.Case{
		ID: "execution.content", Name: "task", Want: "major", Detail: "/required", Good: coreTask,
		Bad: fake.With(fake.EditResult("tasks/result", func(result fake.Object) { result["structuredContent"] = fake.Object{} }), coreTask),
	},
)
