// Package serve puts a classifier behind gRPC, as misstep.v1.LocatorService.
package serve

import (
	"context"
	"net"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"

	"github.com/misstep/misstep/locate"
	misstepv1 "github.com/misstep/misstep/proto/misstep/v1"
)

// drainTimeout bounds shutdown, since a client may watch the health service for ever.
const drainTimeout = 10 * time.Second

// A Model is what the server answers from. A *model.Classifier is one.
type Model interface {
	locate.Locator
	Info() locate.ModelInfo
}

// Serve answers on the listener until ctx ends, and then gives the calls in flight
// ten seconds to finish. It returns when none is using the model.
func Serve(ctx context.Context, listener net.Listener, model Model) error {
	server := grpc.NewServer(grpc.MaxRecvMsgSize(misstepv1.MaxMessageBytes), grpc.WaitForHandlers(true))
	misstepv1.RegisterLocatorServiceServer(server, service{model: model})
	status := health.NewServer()
	status.SetServingStatus(misstepv1.LocatorService_ServiceDesc.ServiceName, healthpb.HealthCheckResponse_SERVING)
	healthpb.RegisterHealthServer(server, status)
	reflection.Register(server)

	ended := make(chan error, 1)
	go func() { ended <- server.Serve(listener) }()
	select {
	case err := <-ended:
		server.Stop()
		return err
	case <-ctx.Done():
		status.Shutdown()
		defer time.AfterFunc(drainTimeout, server.Stop).Stop()
		server.GracefulStop()
		<-ended
		return nil
	}
}
