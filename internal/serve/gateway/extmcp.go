package gateway

import (
	"context"
	"fmt"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

// The numbers of agentgateway's ext_mcp.proto that we use. They are few, so the messages are read and written by hand,
// and no descriptor is registered each time that the program starts.
const (
	requestServiceNames, requestMethod      = 1, 2
	resultPass, resultError, resultMetadata = 1, 3, 5
	errorCode, errorReason                  = 1, 2
	permissionDenied                        = 1
)

// maxMessageBytes is generous, because each request carries the MCP message that it asks about.
const maxMessageBytes = 64 << 20

// Server returns a gRPC server that answers for the processor.
func (p *Processor) Server(options ...grpc.ServerOption) *grpc.Server {
	server := grpc.NewServer(append(options, grpc.ForceServerCodec(rawCodec{}), grpc.MaxRecvMsgSize(maxMessageBytes))...)
	server.RegisterService(&grpc.ServiceDesc{
		ServiceName: "agentgateway.dev.ext_mcp.ExtMcp",
		Methods: []grpc.MethodDesc{
			unary("CheckRequest", func(request []byte) ([]byte, error) { return p.check(request, true) }),
			// For some methods, such as completion/complete, agentgateway asks only about the response.
			unary("CheckResponse", func(response []byte) ([]byte, error) { return p.check(response, false) }),
		},
	}, nil)
	return server
}

func unary(name string, answer func(request []byte) ([]byte, error)) grpc.MethodDesc {
	return grpc.MethodDesc{MethodName: name, Handler: func(_ any, _ context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
		var request []byte
		if err := decode(&request); err != nil {
			return nil, err
		}
		return answer(request)
	}}
}

// check answers either call: their messages number what we use alike, but only a request's result has metadata.
func (p *Processor) check(request []byte, withScores bool) ([]byte, error) {
	loaded := p.loaded.Load()
	if loaded == nil {
		return nil, status.Error(codes.Unavailable, "passmcp has no valid config")
	}
	method, names, err := parseRequest(request)
	if err != nil {
		return nil, status.Errorf(codes.InvalidArgument, "not an ExtMcp message: %v", err)
	}
	d := loaded.decide(method, names, p.Now())
	p.Log.Debug("decided", "method", method, "backends", names, "denial", d.denial)
	if !withScores {
		d.scores = nil
	}
	return d.encode()
}

func parseRequest(message []byte) (method string, names []string, err error) {
	for len(message) > 0 {
		number, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return "", nil, protowire.ParseError(size)
		}
		if number == requestServiceNames || number == requestMethod {
			if kind != protowire.BytesType {
				return "", nil, fmt.Errorf("field %d is not a string", number)
			}
			_, _, tagSize := protowire.ConsumeTag(message)
			if text, _ := protowire.ConsumeString(message[tagSize:]); number == requestMethod {
				method = text
			} else {
				names = append(names, text)
			}
		}
		message = message[size:]
	}
	return method, names, nil
}

func (d decision) encode() ([]byte, error) {
	if d.denial != "" {
		code := protowire.AppendVarint(protowire.AppendTag(nil, errorCode, protowire.VarintType), permissionDenied)
		return appendField(nil, resultError, appendField(code, errorReason, []byte(d.denial))), nil
	}
	pass := appendField(nil, resultPass, nil)
	if len(d.scores) == 0 {
		return pass, nil
	}
	metadata, err := structpb.NewStruct(map[string]any{"passmcp": d.scores})
	if err != nil {
		return nil, err
	}
	encoded, err := proto.Marshal(metadata)
	return appendField(pass, resultMetadata, encoded), err
}

func appendField(message []byte, number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, number, protowire.BytesType), value)
}

// rawCodec hands messages over as their bytes.
type rawCodec struct{}

func (rawCodec) Name() string { return "proto" }

func (rawCodec) Marshal(message any) ([]byte, error) { return message.([]byte), nil }

func (rawCodec) Unmarshal(data []byte, into any) error {
	*into.(*[]byte) = data
	return nil
}
