#!/usr/bin/env bash
# Tests the Go code that stands in for amd64 assembly. Run by `make test-portable`.
set -euo pipefail
cd "$(dirname "$0")/.."
module=$(go list -m)

mapfile -t assembly < <(GOARCH=amd64 go list -f '{{if .SFiles}}{{.ImportPath}}{{end}}' ./...)
go test -short -tags purego "${assembly[@]}" ./internal/commit

# Without a cross compiler, the packages that need no libhdf5 are all that can be built.
mapfile -t pure < <(go list -f '{{.ImportPath}} {{join .Deps " "}}' ./... |
	grep -vwF -e "$module/internal/h5/libhdf5" -e "$module/bench" | cut -d ' ' -f 1)
export GOARCH=arm64 CGO_ENABLED=0
go build "${pure[@]}"
# The others have no assembly, but arm64 has its own system calls, and fuses multiplications and additions.
go test -short -exec qemu-aarch64 "${assembly[@]}" ./internal/sys/fsys ./internal/value/precision ./internal/text/render ./internal/text/reprint
