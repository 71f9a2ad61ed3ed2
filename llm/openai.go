package llm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
)

const requestTimeout = 5 * time.Minute

// Prefill says whether a server continues a last message from the assistant.
type Prefill string

const (
	// PrefillAuto uses prefill where the server names itself as llama.cpp or vLLM.
	PrefillAuto Prefill = "auto"
	// PrefillOn always uses it.
	PrefillOn Prefill = "on"
	// PrefillOff quotes the start of the answer in the prompt instead.
	PrefillOff Prefill = "off"
)

// Server names an OpenAI-compatible server. Its key, if it needs one, comes from $OPENAI_API_KEY.
type Server struct {
	// URL is the API's root, such as http://127.0.0.1:8080/v1.
	URL string
	// Model may be empty where the server has only one.
	Model string
	// Prefill is PrefillAuto if empty.
	Prefill Prefill
}

// A Client is a Generator that calls a server's chat completions. It is safe for concurrent use.
type Client struct {
	api        openai.Client
	url, model string
	prefill    bool
	// refused holds the optional parameters that the server has turned down.
	refused sync.Map
}

// optionalParameters can be left out without changing the method.
var optionalParameters = []string{"seed", "logprobs", "stop"}

// Connect asks the server for its models, where that is needed to fill in what Server leaves open.
func Connect(ctx context.Context, server Server) (*Client, error) {
	address, err := url.Parse(server.URL)
	if err != nil || (address.Scheme != "http" && address.Scheme != "https") || address.Host == "" {
		return nil, errors.New("the LLM server's URL should look like http://127.0.0.1:8080/v1")
	}
	if !slices.Contains([]Prefill{"", PrefillAuto, PrefillOn, PrefillOff}, server.Prefill) {
		return nil, fmt.Errorf("prefill is %q: want auto, on or off", server.Prefill)
	}
	client := &Client{
		api: openai.NewClient(option.WithBaseURL(server.URL), option.WithRequestTimeout(requestTimeout)),
		url: address.Redacted(), model: server.Model, prefill: server.Prefill == PrefillOn,
	}
	detect := server.Prefill == "" || server.Prefill == PrefillAuto
	if client.model != "" && !detect {
		return client, nil
	}

	models, err := client.api.Models.List(ctx)
	if _, answered := errors.AsType[*openai.Error](err); answered && client.model != "" {
		return client, nil // Not every server lists its models.
	}
	if err != nil {
		return nil, client.explain(ctx, err)
	}
	if client.model == "" {
		if len(models.Data) != 1 {
			return nil, fmt.Errorf("the LLM server at %s lists %d models: name the model to use", client.url, len(models.Data))
		}
		client.model = models.Data[0].ID
	}
	if detect {
		client.prefill = slices.ContainsFunc(models.Data, func(m openai.Model) bool { return m.OwnedBy == "llamacpp" || m.OwnedBy == "vllm" })
	}
	return client, nil
}

// Model is the name of the model that the client calls.
func (c *Client) Model() string { return c.model }

// Generate asks for one sample: servers differ in what they make of a request for more.
func (c *Client) Generate(ctx context.Context, request Request) (Reply, error) {
	params, options := c.chat(request)
	completion, err := c.complete(ctx, params, options)
	if err != nil {
		return Reply{}, c.explain(ctx, err)
	}
	if len(completion.Choices) == 0 {
		return Reply{}, fmt.Errorf("the LLM server at %s answered with no choices", c.url)
	}
	choice := completion.Choices[0]
	text := choice.Message.Content
	if c.prefill {
		text = strings.TrimPrefix(text, request.Prefill) // llama.cpp repeats it.
	}
	reply := Reply{Text: cutAt(text, request.Stop), PrefillInPrompt: request.Prefill != "" && !c.prefill}
	if reply.Text != text {
		return reply, nil // The server ran past the stop, so its other facts are about a longer text.
	}
	reply.CutOff = choice.FinishReason == "length"
	if tokens := choice.Logprobs.Content; len(tokens) > 0 {
		reply.LogProb = new(0.0)
		for _, token := range tokens {
			*reply.LogProb += token.Logprob
		}
	}
	return reply, nil
}

func (c *Client) chat(request Request) (params openai.ChatCompletionNewParams, options []option.RequestOption) {
	params = openai.ChatCompletionNewParams{Model: c.model, Temperature: openai.Float(request.Temperature), Seed: openai.Int(request.Seed)}
	if request.MaxTokens > 0 {
		params.MaxTokens = openai.Int(int64(request.MaxTokens))
	}
	if request.Stop != "" {
		params.Stop.OfStringArray = []string{request.Stop}
	}
	if request.LogProb {
		params.Logprobs = openai.Bool(true)
	}
	if request.System != "" {
		params.Messages = append(params.Messages, openai.SystemMessage(request.System))
	}
	switch {
	case request.Prefill == "":
		params.Messages = append(params.Messages, openai.UserMessage(request.Prompt))
	case c.prefill:
		params.Messages = append(params.Messages, openai.UserMessage(request.Prompt), openai.AssistantMessage(request.Prefill))
		// vLLM needs both, and llama.cpp accepts them.
		options = append(options, option.WithJSONSet("continue_final_message", true), option.WithJSONSet("add_generation_prompt", false))
	default:
		params.Messages = append(params.Messages, openai.UserMessage(request.Prompt+
			"\n\nYour answer so far:\n"+request.Prefill+"\nWrite only what comes next. Do not repeat any of it."))
	}
	return params, options
}

// complete calls again without an optional parameter that the server's error names.
func (c *Client) complete(ctx context.Context, params openai.ChatCompletionNewParams, options []option.RequestOption) (*openai.ChatCompletion, error) {
	for {
		var sent []string
		for _, name := range optionalParameters {
			if _, refused := c.refused.Load(name); refused {
				options = append(options, option.WithJSONDel(name))
			} else {
				sent = append(sent, name)
			}
		}
		completion, err := c.api.Chat.Completions.New(ctx, params, options...)
		failure, ok := errors.AsType[*openai.Error](err)
		if !ok || failure.StatusCode != http.StatusBadRequest {
			return completion, err
		}
		message := strings.ToLower(errorText(failure))
		named := slices.IndexFunc(sent, func(name string) bool { return strings.Contains(message, name) })
		if named < 0 {
			return nil, err
		}
		c.refused.Store(sent[named], true)
	}
}
