package data

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

func TestPull(t *testing.T) {
	sum := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	server := httptest.NewServer(http.FileServerFS(fstest.MapFS{"a.jsonl": {Data: []byte("A")}, "b.jsonl": {Data: []byte("B")}}))
	defer server.Close()
	files, dir := []benchmarkFile{{"a", sum("A")}, {"b", sum("B")}}, t.TempDir()

	_, err := pull(t.Context(), server.URL, []benchmarkFile{files[0], {"b", sum("other")}}, dir, io.Discard)
	require.ErrorContains(t, err, "b.jsonl is not the pinned file")
	_, err = pull(t.Context(), server.URL, []benchmarkFile{files[0], {"c", ""}}, dir, io.Discard)
	require.ErrorContains(t, err, "404")
	require.NoDirExists(t, filepath.Join(dir, benchmarkFolder))

	folder, err := pull(t.Context(), server.URL, files, dir, io.Discard)
	require.NoError(t, err)
	server.Close()
	for _, local := range []string{dir, folder} {
		again, err := pull(t.Context(), server.URL, files, local, io.Discard)
		require.NoError(t, err, "a whole copy needs no network")
		require.Equal(t, folder, again)
	}

	edited := filepath.Join(folder, "b.jsonl")
	require.NoError(t, os.WriteFile(edited, []byte("mine"), 0o644))
	_, err = pull(t.Context(), server.URL, files, dir, io.Discard)
	require.ErrorContains(t, err, edited+" is not the pinned file")
	content, err := os.ReadFile(edited)
	require.NoError(t, err)
	require.Equal(t, "mine", string(content))
}

func TestPullFile(t *testing.T) {
	const content = `{"question": "1 + 1?", "answer": "#### 2"}`
	server := httptest.NewServer(http.FileServerFS(fstest.MapFS{"train.jsonl": {Data: []byte(content)}}))
	defer server.Close()
	target := filepath.Join(t.TempDir(), "set", "train.jsonl")
	_, err := pinnedFile{server.URL + "/train.jsonl", "other"}.pull(t.Context(), target, io.Discard)
	require.ErrorContains(t, err, "is not the pinned file")
	require.NoFileExists(t, target)

	file := pinnedFile{server.URL + "/train.jsonl", fmt.Sprintf("%x", sha256.Sum256([]byte(content)))}
	for range 2 { // The second time needs no server.
		_, err = file.pull(t.Context(), target, io.Discard)
		require.NoError(t, err)
		server.Close()
	}
	problems, err := LoadWorkedProblems(target)
	require.NoError(t, err)
	require.Equal(t, []WorkedProblem{{"1 + 1?", "#### 2"}}, problems)
}
