# An image that holds the static collect-h5 and nothing else.
#
#   docker build -t collect-h5 .
#   docker run --rm -u "$(id -u):$(id -g)" -v "$PWD:/data" collect-h5 -o collect.h5 'output_*.dat'
#   apptainer build collect-h5.sif docker-daemon://collect-h5:latest

# Any Debian or Ubuntu image with Go 1.26 on its PATH.
ARG BASE=docker.io/library/golang:1.26-bookworm

FROM ${BASE} AS build
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev libhdf5-dev make pkg-config
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=devel
RUN make dist CROSS= VERSION="${VERSION}" && mkdir /out && tar -xzf dist/*.tar.gz -C /out --strip-components=1

FROM scratch
COPY --from=build /out /usr/local
ENV PATH=/usr/local/bin
WORKDIR /data
ENTRYPOINT ["/usr/local/bin/collect-h5"]
