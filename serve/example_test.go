package serve_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"

	"github.com/misstep/misstep/data"
	"github.com/misstep/misstep/internal/modeltest"
	"github.com/misstep/misstep/locate"
	"github.com/misstep/misstep/model"
	"github.com/misstep/misstep/serve"
)

func ExampleServe() {
	classifier, err := model.Load(modeltest.Checkpoint()) // A toy that looks for the word "wrong".
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- serve.Serve(ctx, listener, classifier) }()

	client, err := locate.Dial(ctx, listener.Addr().String())
	if err != nil {
		log.Fatal(err)
	}
	results, err := client.Locate(ctx, []data.Trace{{Input: "b 1?", Steps: []string{"a is fine", "b is wrong"}}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results[0].Mistake)

	stop()
	if err := errors.Join(<-ended, client.Close(), classifier.Close()); err != nil {
		log.Fatal(err)
	}
	// Output: step 2
}
