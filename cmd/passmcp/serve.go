package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"github.com/passmcp/passmcp-action/internal/serve/page"
	"github.com/passmcp/passmcp-action/internal/text/hostname"
)

var _ = register(func() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Check servers from a page in your browser",
		Long: `Serve a page that checks a server by its URL, with live progress, and print its address. The page is on loopback
only, the address holds the token that guards it, and it never starts a program.`,
		Args: cobra.NoArgs,
	}
	address := cmd.Flags().String("addr", "127.0.0.1:0", "listen at this loopback `address`")
	cmd.Flags().Bool("no-open", true, "accepted; no browser is ever opened")
	cmd.Flags().Lookup("no-open").Hidden = true
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if host, _, err := net.SplitHostPort(*address); err != nil || !hostname.IsLoopback(host) {
			return fmt.Errorf("--addr is %q; give a loopback address and a port, such as 127.0.0.1:8080", *address)
		}
		handler := page.New(cmd.Context())
		return whileServing(cmd.Context(), *address, handler, func(origin string) error {
			fmt.Fprintf(cmd.OutOrStdout(), "%s/?t=%s\n", origin, handler.Token)
			<-cmd.Context().Done()
			return nil
		})
	}
	return cmd
})

// whileServing serves a handler for as long as use runs.
func whileServing(ctx context.Context, address string, handler http.Handler, use func(origin string) error) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // it ends when the server is closed
	return errors.Join(use("http://"+listener.Addr().String()), server.Close())
}
