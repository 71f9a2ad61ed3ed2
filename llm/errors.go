package llm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/openai/openai-go/v3"
)

const maxErrorBytes = 4096

// errorText falls back on the body, since not every server shapes its errors as OpenAI does.
func errorText(failure *openai.Error) string {
	if failure.Message != "" {
		return failure.Message
	}
	body, _ := io.ReadAll(io.LimitReader(failure.Response.Body, maxErrorBytes))
	failure.Response.Body = io.NopCloser(bytes.NewReader(body))
	return string(body)
}

func (c *Client) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	failure, answered := errors.AsType[*openai.Error](err)
	if !answered {
		return fmt.Errorf("cannot reach an OpenAI-compatible LLM server at %s: %w", c.url, err)
	}
	text := errorText(failure)
	if key := os.Getenv("OPENAI_API_KEY"); key != "" {
		text = strings.ReplaceAll(text, key, "[key]") // Some servers quote a key that they refuse.
	}
	return fmt.Errorf("the LLM server at %s answered %s: %.300s", c.url, failure.Response.Status, text)
}
