// Package deploy tests collect-h5 as it is deployed: the example job scripts
// on a real Slurm, the static tarball, an installation from a clone, the
// container image, an old HDF5 reader, and a reader of Parquet.
//
// The tests have the build tag deploy, since they need a built binary and most
// need root. The Makefile's test-cluster, test-dist, test-image, test-hdf5 and
// test-parquet run them.
package deploy
