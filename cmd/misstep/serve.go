package main

import (
	"cmp"
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"github.com/misstep/misstep/internal/cli"
	"github.com/misstep/misstep/locate"
	"github.com/misstep/misstep/serve"
)

func serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "serve [--checkpoint DIR]",
		Short:   "Serve a model over gRPC, until Ctrl-C",
		Example: "  misstep serve\n  misstep serve --checkpoint runs/mine --listen 127.0.0.1:50051",
		Args:    cobra.NoArgs,
	}
	dir := command.Flags().String("checkpoint", "", "the checkpoint's folder (default: the shipped model)")
	var threshold cli.Threshold
	threshold.AddTo(command)
	address := command.Flags().String("listen", locate.DefaultAddress, "the address to listen on; port 0 takes a free one")
	command.RunE = func(command *cobra.Command, _ []string) error {
		classifier, err := openClassifier(*dir)
		if err != nil {
			return err
		}
		defer classifier.Close()
		if threshold != 0 {
			if classifier, err = classifier.WithThreshold(float64(threshold)); err != nil {
				return err
			}
		}
		listener, err := new(net.ListenConfig).Listen(command.Context(), "tcp", *address)
		if err != nil {
			return err
		}
		fmt.Fprintf(command.ErrOrStderr(), "Serving %s on %s\n", cmp.Or(*dir, "the shipped model"), listener.Addr())
		return serve.Serve(command.Context(), listener, classifier)
	}
	return command
}
