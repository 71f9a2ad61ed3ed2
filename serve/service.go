package serve

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/misstep/misstep/data"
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
			Id: requests[i].GetId(), StepScores: result.StepScores, Truncated: result.Truncated, TrainedOn: result.TrainedOn,
		}
		if result.Mistake != data.NoMistake {
			response.MistakeIndex = new(int32(result.Mistake))
		}
		batch.Results = append(batch.Results, response)
	}
	return batch, nil
}

func (s service) GetModelInfo(context.Context, *misstepv1.GetModelInfoRequest) (*misstepv1.GetModelInfoResponse, error) {
	info := s.model.Info()
	return &misstepv1.GetModelInfoResponse{
		FormatVersion: int32(info.FormatVersion), BaseModel: info.BaseModel, BaseRevision: info.BaseRevision,
		WeightsSha256: info.WeightsSHA256, Window: int32(info.Window), Threshold: info.Threshold,
		Tasks: info.Tasks, HeldOut: info.HeldOut,
	}, nil
}
