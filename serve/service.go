package serve

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/locate"
	misstepv1 "github.com/misstep/misstep/proto/misstep/v1"
)

type service struct {
	misstepv1.UnimplementedLocatorServiceServer
	model Model
}

func (s service) Locate(ctx context.Context, request *misstepv1.LocateRequest) (*misstepv1.LocateResponse, error) {
	batch, err := s.LocateBatch(ctx, &misstepv1.LocateBatchRequest{Traces: []*misstepv1.LocateRequest{request}})
	if err != nil {
		return nil, err
	}
	return batch.GetResults()[0], nil
}

func (s service) LocateBatch(ctx context.Context, request *misstepv1.LocateBatchRequest) (*misstepv1.LocateBatchResponse, error) {
	requests := request.GetTraces()
	if len(requests) == 0 || len(requests) > misstepv1.MaxBatchTraces {
		return nil, status.Errorf(codes.InvalidArgument, "the batch has %d traces; the limit is 1 to %d", len(requests), misstepv1.MaxBatchTraces)
	}
	traces := make([]data.Trace, len(requests))
	for i, trace := range requests {
		traces[i] = data.Trace{Input: trace.GetInput(), Steps: trace.GetSteps()}
		if err := traces[i].Validate(); err != nil {
			return nil, status.Errorf(codes.InvalidArgument, "trace %d of %d: %v", i+1, len(traces), err)
		}
	}
	results, err := s.model.Locate(ctx, traces)
	if ctx.Err() != nil {
		return nil, status.FromContextError(ctx.Err()).Err()
	}
	if err != nil {
		return nil, status.Error(codes.Internal, err.Error())
	}
	batch := &misstepv1.LocateBatchResponse{}
	for i, result := range results {
		response := &misstepv1.LocateResponse{
			Id: requests[i].GetId(), StepScores: result.StepScores, Truncated: result.Truncated, TrainedOn: result.TrainedOn, Reason: result.Reason,
		}
		if result.Mistake != data.NoMistake {
			response.MistakeIndex = new(int32(result.Mistake))
		}
		if requests[i].GetEvidence() {
			response.Evidence = explain(traces[i])
		}
		batch.Results = append(batch.Results, response)
	}
	return batch, nil
}

func explain(trace data.Trace) (all []*misstepv1.Evidence) {
	changes := func(c *locate.Changes) *misstepv1.Changes {
		if c == nil {
			return nil
		}
		return &misstepv1.Changes{Step: int32(c.Step), New: c.New, Dropped: c.Dropped, Reordered: c.Reordered}
	}
	for _, e := range locate.Explain(trace) {
		all = append(all, &misstepv1.Evidence{Previous: changes(e.Previous), Similar: changes(e.Similar), FromQuestion: e.FromQuestion, Read: e.Read})
	}
	return all
}

func (s service) GetModelInfo(context.Context, *misstepv1.GetModelInfoRequest) (*misstepv1.GetModelInfoResponse, error) {
	info := s.model.Info()
	return &misstepv1.GetModelInfoResponse{
		FormatVersion: int32(info.FormatVersion), BaseModel: info.BaseModel, BaseRevision: info.BaseRevision,
		WeightsSha256: info.WeightsSHA256, Window: int32(info.Window), Threshold: info.Threshold,
		Tasks: info.Tasks, HeldOut: info.HeldOut, Binding: info.Binding, UsesCheck: info.UsesCheck,
	}, nil
}
