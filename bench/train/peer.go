package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/misstep/misstep/internal/jsonrows"
	"github.com/misstep/misstep/internal/model/encode"
)

// A job is the first line that train_peer.py reads.
type job struct {
	Base, Revision              string
	Threads, TokenBudget        int
	LearningRate, StepsPerBatch float64
	// The full network gets Windows, to batch as it likes. The compact one gets our packed Batches.
	Windows []encode.Window
	Batches []encode.Batch
}

// A pass is the updates that go once through the sample.
type pass struct {
	Seconds float64
	Losses  []float64
}

type peer struct {
	command  *exec.Cmd
	requests io.WriteCloser
	answers  *json.Decoder
}

func startPeer(job job) (*peer, error) {
	command := exec.Command(*python, "bench/train_peer.py")
	command.Stderr = os.Stderr
	requests, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	answers, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	return &peer{command, requests, json.NewDecoder(answers)}, jsonrows.Write(requests, job)
}

func (p *peer) pass() (result pass, err error) {
	if _, err = fmt.Fprintln(p.requests, "pass"); err == nil {
		err = p.answers.Decode(&result)
	}
	if err != nil {
		return result, fmt.Errorf("the PyTorch peer stopped: %w", err)
	}
	return result, nil
}

func (p *peer) stop() {
	_ = p.requests.Close()
	_ = p.command.Wait()
}
