# Each target installs the tools that it lacks, and says so: see scripts/with.sh.

PREFIX  ?= $(HOME)/.local
VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo devel)
CROSS   ?= $(filter-out $(shell go env GOHOSTARCH 2>/dev/null),arm64)

WITH   := scripts/with.sh
TEST   := go test -timeout 40m
DEPLOY := $(TEST) -count=1 -parallel 16 -tags deploy ./test/deploy -run

# The packages that libhdf5 can make a difference to: test/ reaches it through the binary.
USING_HDF5 = ./test $$(go list -e -f '{{.ImportPath}} {{.Deps}} {{.TestImports}} {{.XTestImports}}' ./... | grep h5/libhdf5 | cut -d ' ' -f 1)

# A test that lacks a program fails instead of being skipped.
export COLLECT_H5_REQUIRE_TOOLS := 1

.PHONY: build demo install dist test test-race test-portable test-hdf5 test-parquet test-sweeps test-cluster test-nfs \
	test-dist test-image lint bench compare clean help

build: ## write bin/collect-h5
	$(WITH) build go build -ldflags '-X main.version=$(VERSION)' -o bin/collect-h5 ./cmd/collect-h5

demo: build ## generate 1,000 files in demo/, collect them and show the result
	@scripts/demo.sh

install: build ## install the binary, man page and completions under PREFIX
	scripts/install.sh bin/collect-h5 '$(DESTDIR)$(PREFIX)'

dist: ## write tarballs with a fully static binary to dist/; CROSS= leaves out the one for arm64
	$(WITH) build scripts/dist.sh '$(VERSION)'
	$(if $(CROSS),$(WITH) cross scripts/dist.sh '$(VERSION)' '$(CROSS)')

test: ## run the tests; TESTFLAGS goes to go test
	$(WITH) build,test $(TEST) $(TESTFLAGS) ./...

# The race detector cannot see into the binary that test/ starts, and a killed job reports nothing.
# The parser and the codecs start no goroutine; the command's tests run them on many.
test-race: ## run the short tests under the race detector
	$(WITH) build,test $(TEST) -short -race -skip 'Kill' $$(go list -e ./... | grep -vE '/(test|parse|deflate|codec|text)(/|$$)')

test-portable: ## test the code that stands in for assembly, here and on an emulated arm64
	$(WITH) build,test,arm64 scripts/test-portable.sh

test-hdf5: build ## test against HDF5 2, and read the output with HDF5 1.8 and jsfive
	$(WITH) build,test,hdf5 $(DEPLOY) '^TestOldReader'
	$(WITH) hdf5 npm install --silent --ignore-scripts --prefix .tools/jsfive jsfive@0.4.2
	$(WITH) build,test,hdf5 $(TEST) -count=1 -tags deploy ./internal/h5/native -run '^TestOtherReaders'
	HDF5_DIR='$(CURDIR)/.tools/hdf5-2' $(WITH) build,test $(TEST) -short $(USING_HDF5)

test-parquet: build ## read what the command table writes with DuckDB
	$(WITH) build,parquet $(DEPLOY) '^TestParquet'

test-sweeps: build ## collect a real signac workspace and a real Hydra multirun
	$(WITH) build,sweeps $(DEPLOY) '^TestSweepOf'

test-cluster: build ## run the examples on a Slurm on loopback, and under make and Snakemake (as root)
	$(WITH) build,test,cluster,workflow $(DEPLOY) '^Test(Slurm|ByHand|Workflow)'

# The guest cannot compile, so the command's test binary, which can stop itself at any call, is built first.
test-nfs: build ## run jobs on a real NFS 3 and 4.2 with two clients, and on sshfs, inside a user-mode Linux
	$(WITH) build go test -c -ldflags=-w -o bin/collect-h5.test ./cmd/collect-h5
	COLLECT_H5_BINARY='$(CURDIR)/bin/collect-h5' \
		$(WITH) build,nfs,cluster $(TEST) -count=1 -tags deploy -exec "'$(CURDIR)/scripts/nfs-local.sh'" ./test/nfs $(TESTFLAGS)

test-dist: dist ## run the tarballs in an empty chroot (as root) and under qemu, and install from a clone
	$(WITH) build,test,dist,arm64 $(DEPLOY) '^Test(Tarball|Clone)'

test-image: ## build the Dockerfile with buildah and run it, also under apptainer (as root)
	$(WITH) build,test,image $(DEPLOY) '^TestImage'

lint: ## run gofmt, go vet, golangci-lint, ruff and shellcheck, and check generated code
	$(WITH) build,lint scripts/lint.sh

bench: ## run the Go benchmarks
	$(WITH) build go test -run '^$$' -bench '$(or $(ONLY),.)' ./...

compare: build ## time the binary beside its peers; ONLY=help lists the sections and the COMPAREFLAGS
	$(WITH) build,test,compare go run ./bench/compare -only '$(or $(ONLY),default)' $(COMPAREFLAGS)

clean: ## remove all that make wrote, except the tools in .tools/
	rm -rf bin dist demo

help: ## list the targets
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1:/p' Makefile | awk -F: '{printf "  %-14s %s\n", $$1, $$2}'
