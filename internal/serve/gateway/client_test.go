package gateway

import (
	"encoding/json"
	"net"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/dynamicpb"
)

// messages describes the wire format apart from the code under test, so that the protobuf library reads what we write.
// The result's members are no oneof here, so that two of them at once would show.
const messages = `name: "wire.proto" syntax: "proto3" dependency: "google/protobuf/struct.proto"
message_type { name: "Request"
  field { name: "service_names" number: 1 type: TYPE_STRING label: LABEL_REPEATED }
  field { name: "method" number: 2 type: TYPE_STRING }
  field { name: "metadata_context" number: 3 type_name: ".google.protobuf.Struct" }
  field { name: "mcp_request" number: 4 type: TYPE_BYTES } }
message_type { name: "Result"
  field { name: "pass" number: 1 type_name: "Pass" }
  field { name: "error" number: 3 type_name: "Error" }
  field { name: "metadata" number: 5 type_name: ".google.protobuf.Struct" } }
message_type { name: "Pass" }
message_type { name: "Error"
  field { name: "code" number: 1 type: TYPE_INT32 }
  field { name: "reason" number: 2 type: TYPE_STRING } }`

type answer struct {
	Pass  *struct{}
	Error *struct {
		Code   int
		Reason string
	}
	Metadata map[string]map[string]map[string]any
}

type client struct {
	t     *testing.T
	conn  *grpc.ClientConn
	types protoreflect.MessageDescriptors
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func connect(t *testing.T, p *Processor) client {
	t.Helper()
	listener, server := must(net.Listen("tcp", "127.0.0.1:0")), p.Server()
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	conn := must(grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials())))
	t.Cleanup(func() { conn.Close() })
	var file descriptorpb.FileDescriptorProto
	if err := prototext.Unmarshal([]byte(messages), &file); err != nil {
		t.Fatal(err)
	}
	return client{t, conn, must(protodesc.NewFile(&file, protoregistry.GlobalFiles)).Messages()}
}

func (c client) call(rpc, method string, backends ...string) (got answer, err error) {
	request, reply := dynamicpb.NewMessage(c.types.ByName("Request")), dynamicpb.NewMessage(c.types.ByName("Result"))
	fields := map[string]any{"service_names": backends, "method": method, "metadata_context": map[string]any{"user": "ann"}, "mcp_request": []byte(`{"name":"x"}`)}
	if err := protojson.Unmarshal(must(json.Marshal(fields)), request); err != nil {
		return got, err
	}
	if err := c.conn.Invoke(c.t.Context(), "/agentgateway.dev.ext_mcp.ExtMcp/"+rpc, request, reply); err != nil {
		return got, err
	}
	return got, json.Unmarshal(must(protojson.Marshal(reply)), &got)
}
