package probe

import (
	"context"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/passmcp/passmcp-action/internal/mcp"
	"github.com/passmcp/passmcp-action/internal/probe/observe"
	"github.com/passmcp/passmcp-action/internal/probe/wire"
	"github.com/passmcp/passmcp-action/internal/record"
)

const (
	tasksExtension = metaPrefix + "tasks"
	taskLifetime   = time.Minute
	// A task is polled as the server suggests, within these bounds.
	minPoll, maxPoll = 100 * time.Millisecond, 5 * time.Second
)

// hasTasks reports whether the server runs tool calls as tasks: by the extension, or as 2025-11-25 has them.
func (c *client) hasTasks() bool {
	if c.isStateless() {
		return c.declares("extensions." + gjson.Escape(tasksExtension))
	}
	return c.state().revision == mcp.Rev20251125 && c.declares("tasks.requests.tools.call")
}

func declareTasks(params object) {
	meta, _ := params["_meta"].(object)
	if meta == nil {
		meta = object{}
	}
	meta[metaPrefix+"clientCapabilities"] = object{"extensions": object{tasksExtension: object{}}}
	params["_meta"] = meta
}

// askForTask lets the server run a call as a task.
func (c *client) askForTask(tool gjson.Result, params object) {
	switch support := tool.Get("execution.taskSupport").Str; {
	case !c.hasTasks():
	case c.isStateless():
		declareTasks(params)
	case support == "required", support == "optional":
		params["task"] = object{"ttl": taskLifetime.Milliseconds()}
	}
}

// createdTask returns the task that a result announces, if it does.
func (c *client) createdTask(result gjson.Result) gjson.Result {
	if c.isStateless() && result.Get("resultType").Str == "task" {
		return result
	}
	if task := result.Get("task"); !c.isStateless() && c.hasTasks() && task.IsObject() {
		return task
	}
	return gjson.Result{}
}

func (c *client) taskRequest(label record.Label, method, id string) request {
	q := request{label: label, method: method, params: object{"taskId": id}}
	if c.isStateless() {
		if declareTasks(q.params); c.kind != mcp.Stdio {
			q.edit = withHeader("Mcp-Name", headerValue(id))
		}
	}
	return q
}

func (c *client) probeUnknownTask() {
	if !c.hasTasks() {
		return
	}
	const id = "passmcp-no-such-task"
	c.send(c.taskRequest(record.UnknownTask, "tasks/get", id))
	if c.isStateless() {
		q := c.taskRequest(record.UndeclaredTaskGet, "tasks/get", id)
		delete(q.params, "_meta")
		c.send(q)
	} else if c.declares("tasks.list") {
		c.send(request{label: record.UnknownTaskCursor, method: "tasks/list", params: object{"cursor": "passmcp-no-such-cursor"}})
	}
}

// followedTask is a task that a call of ours made.
type followedTask struct {
	record.Task
	client      *client
	id, subject string
}

func (t *followedTask) send(method string) reply {
	q := t.client.taskRequest(record.FollowTask, method, t.id)
	q.subject = t.subject
	return t.client.send(q)
}

func (t *followedTask) poll() (answer reply, status string) {
	answer = t.send("tasks/get")
	status = observe.TaskStatus(answer.result())
	t.Polls, t.Statuses = append(t.Polls, answer.Seq), append(t.Statuses, status)
	if answer.HasResult() && t.client.isStateless() && t.Lacks == "" {
		t.Lacks = observe.TaskLacks(answer.result(), true)
	}
	return answer, status
}

// followTask polls a task to its end, and returns the tool's result. One that outlasts a call's time limit, or that
// waits for input, is cancelled.
func (c *client) followTask(created reply) (last reply, final gjson.Result) {
	task := c.createdTask(created.result())
	t := &followedTask{client: c, id: task.Get("taskId").Str, subject: created.Subject}
	defer func() { record.TaskFact.Set(&created.Facts, t.Task) }()
	if c.isStateless() {
		t.Lacks = observe.TaskLacks(task, false)
	} else {
		t.Began = observe.TaskStatus(task)
	}
	if t.id == "" {
		return created, final
	}
	c.run.addSessionSecret(t.id) // whoever has the id may fetch the result
	ctx, cancel := context.WithTimeout(c.run.ctx, c.run.settings.Limits.CallTimeout)
	defer cancel()
	last, status := t.poll()
	for status == "working" && wire.Sleep(ctx, pollInterval(last.result())) == nil {
		last, status = t.poll()
	}
	if !mcp.IsFinalStatus(status) {
		t.send("tasks/cancel")
		return last, final
	}
	if c.isStateless() {
		final = last.result().Get("result")
	} else if status != "cancelled" {
		last = t.collect()
		final = last.result()
	}
	if again, _ := t.poll(); !again.HasResult() {
		t.Unlisted = 0 // the server had let the task go, as it may
	}
	return last, final
}

// collect fetches the result of a task of 2025-11-25 that has ended, and tries what else is declared on it.
func (t *followedTask) collect() reply {
	c, fetched := t.client, t.send("tasks/result")
	t.Result = fetched.Seq
	t.Unrelated = fetched.HasResult() && fetched.result().Get("_meta."+gjson.Escape(metaPrefix+"related-task")+".taskId").Str != t.id
	if c.declares("tasks.list") {
		listed := c.send(request{label: record.FollowTask, method: "tasks/list", subject: t.subject})
		hasIt := slices.ContainsFunc(listed.result().Get("tasks.#.taskId").Array(), func(id gjson.Result) bool { return id.Str == t.id })
		if listed.HasResult() && !hasIt && listed.result().Get("nextCursor").Str == "" {
			t.Unlisted = listed.Seq
		}
	}
	if c.declares("tasks.cancel") {
		t.LateCancel = t.send("tasks/cancel").Seq
	}
	return fetched
}

func pollInterval(task gjson.Result) time.Duration {
	milliseconds := min(max(task.Get("pollIntervalMs").Int(), task.Get("pollInterval").Int()), maxPoll.Milliseconds())
	return max(time.Duration(milliseconds)*time.Millisecond, minPoll)
}

// probeUndeclaredTask calls a tool that made a task again, as a client that knows nothing of tasks. A task or a
// refusal comes at once, so a call that runs on is not waited for.
func (c *client) probeUndeclaredTask(calls []*toolCall) {
	i := slices.IndexFunc(calls, func(call *toolCall) bool {
		return call.last.Event != nil && call.last.Label == record.FollowTask &&
			(c.isStateless() || call.tool.Get("execution.taskSupport").Str == "required")
	})
	if i < 0 {
		return
	}
	ctx, cancel := context.WithTimeoutCause(c.run.paceAhead(1), 2*slowCall, wire.ErrEnough)
	defer cancel()
	q := calls[i].request(record.UndeclaredTaskCall)
	q.ctx, q.control = ctx, calls[i].first.Event
	if answer := c.send(q); !answer.Reply().Exists() {
		c.cancel(answer.RPC.ID)
	}
}
