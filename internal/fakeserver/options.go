package fakeserver

import (
	"maps"
	"net/http"

	"github.com/tidwall/gjson"
)

// With joins options. It skips nil ones.
func With(options ...Option) Option {
	return func(s *Server) {
		for _, option := range options {
			if option != nil {
				option(s)
			}
		}
	}
}

// Speaking sets the revisions.
func Speaking(revisions ...string) Option { return func(s *Server) { s.Revisions = revisions } }

// EditTool sets members of the first tool's definition, from a JSON object. A null removes one.
func EditTool(members string) Option {
	return func(s *Server) {
		maps.Copy(s.Tools[0].Definition, JSON(members))
		maps.DeleteFunc(s.Tools[0].Definition, func(_ string, value any) bool { return value == nil })
	}
}

// AddTool lists one more tool, from its JSON definition.
func AddTool(definition string) Option {
	return func(s *Server) { s.Tools = append(s.Tools, Tool{Definition: JSON(definition)}) }
}

// Returning sets the result of the first tool.
func Returning(result Object) Option {
	return func(s *Server) { s.Tools[0].Run = func(gjson.Result) Object { return maps.Clone(result) } }
}

// When replaces the handling of the messages that match.
func When(matches func(*Call) bool, hook Hook) Option {
	return func(s *Server) {
		s.Hooks = append(s.Hooks, func(call *Call, next func() Reply) Reply {
			if matches(call) {
				return hook(call, next)
			}
			return next()
		})
	}
}

// On replaces the handling of one method.
func On(method string, hook Hook) Option {
	return When(func(call *Call) bool { return call.Method == method }, hook)
}

// Always is a hook that gives one reply.
func Always(reply Reply) Hook { return func(*Call, func() Reply) Reply { return reply } }

// InsteadOfError gives a reply where a method would have been answered with an error.
func InsteadOfError(method string, instead Reply) Option {
	return On(method, func(_ *Call, next func() Reply) Reply {
		if reply := next(); reply.Error == nil {
			return reply
		}
		return instead
	})
}

// EditResult changes each result of a method.
func EditResult(method string, edit func(result Object)) Option {
	return On(method, func(_ *Call, next func() Reply) Reply {
		reply := next()
		if reply.Result != nil {
			edit(reply.Result)
		}
		return reply
	})
}

// OnHTTP puts a handler in front of the server, which it may call as next.
func OnHTTP(handle func(w http.ResponseWriter, r *http.Request, next http.Handler)) Option {
	return func(s *Server) {
		s.Middleware = append(s.Middleware, func(next http.Handler) http.Handler {
			return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, next) })
		})
	}
}
