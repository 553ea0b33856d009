// Package nfs tests collect-h5 on a real NFS 3 and 4.2 with two clients, and on sshfs.
//
// The tests have the build tag deploy, since they run only inside the guest of
// scripts/nfs-local.sh. `make test-nfs` starts them there. They run one after
// the other, because they share one disk and one count of calls.
package nfs
