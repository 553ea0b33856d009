// Package deploy tests collect-h5 as it is deployed: the example job scripts
// on a real Slurm, the static tarball, an installation from a clone, the
// container image, and an old HDF5 reader.
//
// The tests have the build tag deploy, since they need a built binary and most
// need root. The Makefile's test-cluster, test-dist, test-image and test-hdf5 run them.
package deploy
