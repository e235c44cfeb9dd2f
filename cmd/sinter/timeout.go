package main

import (
	"context"
	"io"
	"time"

	"github.com/sinter/sinter/internal/wasi/stream"
)

// lastWords is how long a message waits for a stalled reader once the time is up.
const lastWords = time.Second

// timedWriter is an output of the command itself, which must not outlast --timeout either.
type timedWriter struct {
	out      stream.Writer
	deadline *time.Time
}

func newTimedWriter(w io.Writer, deadline *time.Time) timedWriter {
	return timedWriter{stream.NewWriter(w), deadline}
}

func (w timedWriter) Write(p []byte) (int, error) {
	ctx, cancel := context.WithTimeout(context.Background(), max(time.Until(*w.deadline), lastWords))
	defer cancel()
	return w.out.Write(ctx, p, true)
}
