package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/misstep/misstep/internal/jsonrows"
	"github.com/misstep/misstep/internal/model/encode"
)

// A job is the first line that train_peer.py reads.
type job struct {
	Base, Revision       string
	Threads, TokenBudget int
	LearningRate         float64
	Windows              []encode.Window
}

type peer struct {
	command  *exec.Cmd
	requests io.WriteCloser
	answers  *bufio.Reader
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
	return &peer{command, requests, bufio.NewReader(answers)}, jsonrows.Write(requests, job)
}

func (p *peer) pass() (seconds float64, err error) {
	if _, err = fmt.Fprintln(p.requests, "pass"); err == nil {
		_, err = fmt.Fscanln(p.answers, &seconds)
	}
	if err != nil {
		return 0, fmt.Errorf("the PyTorch peer stopped: %w", err)
	}
	return seconds, nil
}

func (p *peer) stop() {
	_ = p.requests.Close()
	_ = p.command.Wait()
}
