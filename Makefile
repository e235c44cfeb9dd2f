# Everything that is built goes into build/ or bench/out/, which git ignores.

STATICCHECK := honnef.co/go/tools/cmd/staticcheck@v0.8.2

.PHONY: all sinter core-wasm test test-go lint lint-go campaign bench bench-scaling corpus-executables gostd record-octave clean

all: sinter core-wasm

sinter:
	CGO_ENABLED=0 go build -o build/sinter ./cmd/sinter

# The compiler as a WebAssembly module.
core-wasm:
	go run ./wasmbuild/internal/mkcore build/core.wasm

test: test-go

# A test that needs a missing tool, or SINTER_SPEC_DIR, skips and says so.
test-go:
	go test -timeout 15m ./...

lint: lint-go

lint-go:
	@unformatted=$$(gofmt -l $$(git ls-files '*.go')); test -z "$$unformatted" || { echo "not formatted: $$unformatted"; exit 1; }
	go vet ./...
	go vet -tags wasmtime ./bench/... ./check/... ./cmd/...
	go run $(STATICCHECK) -tags wasmtime ./...
	GOOS=linux GOARCH=arm64 go vet ./host/...
	GOOS=darwin GOARCH=arm64 go build -o /dev/null ./cmd/sinter
	GOOS=windows GOARCH=amd64 go build -o /dev/null ./cmd/sinter

# Checks generated and Csmith programs, and fuzzes the parsers. Pass flags in CAMPAIGN; see go run ./check/internal/campaign -help.
campaign:
	go run ./check/internal/campaign $(CAMPAIGN)

# Builds the corpus, and compares Sinter with its peers. Pass flags in BENCH; see go run ./bench -help.
bench:
	go run ./bench -variant -O0 -compile-memory $(BENCH)
	go run ./bench -passes inline,rvsdg,dse $(BENCH)

# Shows how compile time and memory grow with the input.
bench-scaling:
	go run ./bench/scaling

# Builds each program of the corpus as an executable for both CPUs, and checks its output.
corpus-executables:
	bash bench/corpus/build.sh bench/out
	SINTER_CORPUS_DIR=$(CURDIR)/bench/out go test -timeout 1h -run TestCorpus -v ./targets/internal/linux

# Runs Go's standard tests, built for WASI, under Sinter and under wazero.
gostd:
	go run ./bench/gostd

# Records what GNU Octave prints for the test scripts.
record-octave:
	testdata/octave/record.sh
	testdata/octave/record.sh long

clean:
	rm -rf build bench/out
