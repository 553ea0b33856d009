// Package test holds the tests that start the binary, one topic to a file.
// Their helpers are in test/harness. The tests that watch, fail or interrupt a
// call to the file system are inside the command, in cmd/collect-h5.
package test
