package locate

import (
	"context"
	"fmt"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/misstep/misstep/data"
	misstepv1 "github.com/misstep/misstep/proto/misstep/v1"
)

// DefaultAddress is where `misstep serve` listens unless told otherwise.
const DefaultAddress = "127.0.0.1:50051"

const (
	dialTimeout = 5 * time.Second
	// Both keep a call, and its answer, well within the server's limits.
	tracesPerCall = 256
	bytesPerCall  = misstepv1.MaxMessageBytes / 4
)

// A Client is a Locator that asks a Misstep server over gRPC. It is safe for concurrent use.
type Client struct {
	address    string
	connection *grpc.ClientConn
	service    misstepv1.LocatorServiceClient
}

// Dial connects, without TLS, and fails within seconds if no Misstep server answers.
func Dial(ctx context.Context, address string) (*Client, error) {
	if strings.HasPrefix(address, "http://") || strings.HasPrefix(address, "https://") {
		return nil, fmt.Errorf("the server address %q is a URL: want HOST:PORT", address)
	}
	connection, err := grpc.NewClient(address,
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(misstepv1.MaxMessageBytes)))
	if err != nil {
		return nil, fmt.Errorf("the server address %q: %w", address, err)
	}
	client := &Client{address, connection, misstepv1.NewLocatorServiceClient(connection)}
	limited, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	if _, err := client.service.GetModelInfo(limited, &misstepv1.GetModelInfoRequest{}); err != nil {
		_ = connection.Close()
		return nil, client.explain(ctx, err)
	}
	return client, nil
}

// Info describes the served checkpoint.
func (c *Client) Info(ctx context.Context) (ModelInfo, error) {
	info, err := c.service.GetModelInfo(ctx, &misstepv1.GetModelInfoRequest{})
	if err != nil {
		return ModelInfo{}, c.explain(ctx, err)
	}
	return ModelInfo{
		FormatVersion: int(info.GetFormatVersion()), BaseModel: info.GetBaseModel(), BaseRevision: info.GetBaseRevision(),
		WeightsSHA256: info.GetWeightsSha256(), Window: int(info.GetWindow()), Threshold: info.GetThreshold(),
		Tasks: info.GetTasks(), HeldOut: info.GetHeldOut(), Binding: info.GetBinding(), UsesCheck: info.GetUsesCheck(),
	}, nil
}

// Locate sends the questions and steps, and nothing else, in as many calls as the limits require.
func (c *Client) Locate(ctx context.Context, traces []data.Trace) ([]Result, error) {
	results := make([]Result, 0, len(traces))
	for len(results) < len(traces) {
		batch := nextBatch(traces[len(results):])
		response, err := c.service.LocateBatch(ctx, batch)
		if err != nil {
			return nil, c.explain(ctx, err)
		}
		if got, want := len(response.GetResults()), len(batch.GetTraces()); got != want {
			return nil, fmt.Errorf("the server at %s gave %d results for %d traces", c.address, got, want)
		}
		for _, answer := range response.GetResults() {
			result := Result{
				Mistake: data.NoMistake, StepScores: answer.GetStepScores(), Reason: answer.GetReason(),
				Truncated: answer.GetTruncated(), TrainedOn: answer.GetTrainedOn(),
			}
			if answer.MistakeIndex != nil {
				result.Mistake = data.Index(answer.GetMistakeIndex())
			}
			results = append(results, result)
		}
	}
	return results, nil
}

func nextBatch(traces []data.Trace) *misstepv1.LocateBatchRequest {
	batch, size := &misstepv1.LocateBatchRequest{}, 0
	for _, trace := range traces[:min(len(traces), tracesPerCall)] {
		request := &misstepv1.LocateRequest{Input: trace.Input, Steps: trace.Steps}
		batch.Traces = append(batch.Traces, request)
		if size += proto.Size(request); size > bytesPerCall {
			break
		}
	}
	return batch
}

// A callError reads well, and still yields its gRPC status to status.Code.
type callError struct {
	message string
	cause   error
}

func (e callError) Error() string { return e.message }
func (e callError) Unwrap() error { return e.cause }

func (c *Client) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	format := "the server at %s: %s"
	if code := status.Code(err); code == codes.Unavailable || code == codes.DeadlineExceeded {
		format = "cannot reach a Misstep server at %s (is `misstep serve` running?): %s"
	}
	return callError{fmt.Sprintf(format, c.address, status.Convert(err).Message()), err}
}

// Close ends the connection.
func (c *Client) Close() error { return c.connection.Close() }
