package addrspace

/*
#define _GNU_SOURCE
#include <malloc.h>
#include <pthread.h>
#include <sys/resource.h>

// This must run before Go's runtime starts its first threads, so no init function would do.
__attribute__((constructor)) static void save_addresses(void) {
#ifdef __GLIBC__
	struct rlimit limit;
	pthread_attr_t threads;
	mallopt(M_ARENA_MAX, 1);
	if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
		return;
	}
	if (pthread_attr_init(&threads) == 0) {
		pthread_attr_setstacksize(&threads, 512 << 10);
		pthread_setattr_default_np(&threads);
		pthread_attr_destroy(&threads);
	}
#endif
}
*/
import "C"
