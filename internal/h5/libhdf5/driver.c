// A file driver that sends libhdf5's reads and writes to a Storage in Go. A
// file's "name" is the number of the handle under which Go keeps it.
#include "_cgo_export.h"
#include "shim.h"

#if H5_VERSION_GE(1, 13, 0)
#include <H5FDdevelop.h>
#endif

typedef struct {
  H5FD_t base;
  uintptr_t handle;
  haddr_t eoa, eof;
} storage;

static H5FD_t *storage_open(const char *name, unsigned flags, hid_t fapl, haddr_t maxaddr) {
  (void)flags, (void)fapl, (void)maxaddr;
  uintptr_t handle = strtoull(name, NULL, 10);
  int64_t size = goStorageSize(handle);
  storage *s = size < 0 ? NULL : calloc(1, sizeof *s);
  if (!s) return NULL;
  s->handle = handle;
  s->eof = size;
  return &s->base;
}

static herr_t storage_close(H5FD_t *file) {
  free(file);
  return 0;
}

static int storage_compare(const H5FD_t *a, const H5FD_t *b) {
  uintptr_t x = ((const storage *)a)->handle, y = ((const storage *)b)->handle;
  return (x > y) - (x < y);
}

static herr_t storage_features(const H5FD_t *file, unsigned long *flags) {
  (void)file;
  *flags = H5FD_FEAT_AGGREGATE_METADATA | H5FD_FEAT_ACCUMULATE_METADATA | H5FD_FEAT_DATA_SIEVE |
           H5FD_FEAT_AGGREGATE_SMALLDATA | H5FD_FEAT_DEFAULT_VFD_COMPATIBLE;
  return 0;
}

static haddr_t storage_get_eoa(const H5FD_t *file, H5FD_mem_t type) {
  (void)type;
  return ((const storage *)file)->eoa;
}

static herr_t storage_set_eoa(H5FD_t *file, H5FD_mem_t type, haddr_t address) {
  (void)type;
  ((storage *)file)->eoa = address;
  return 0;
}

static haddr_t storage_get_eof(const H5FD_t *file, H5FD_mem_t type) {
  (void)type;
  return ((const storage *)file)->eof;
}

static herr_t storage_read(H5FD_t *file, H5FD_mem_t type, hid_t dxpl, haddr_t address, size_t size, void *data) {
  (void)type, (void)dxpl;
  return goStorageRead(((storage *)file)->handle, address, data, size);
}

static herr_t storage_write(H5FD_t *file, H5FD_mem_t type, hid_t dxpl, haddr_t address, size_t size, const void *data) {
  (void)type, (void)dxpl;
  storage *s = (storage *)file;
  goStorageWrite(s->handle, address, (void *)data, size);
  if (address + size > s->eof) s->eof = address + size;
  return 0;
}

static herr_t storage_truncate(H5FD_t *file, hid_t dxpl, hbool_t closing) {
  (void)dxpl, (void)closing;
  storage *s = (storage *)file;
  if (s->eof != s->eoa) goStorageTruncate(s->handle, s->eoa);
  s->eof = s->eoa;
  return 0;
}

hid_t shim_driver(void) {
  static const H5FD_class_t class = {
#ifdef H5FD_CLASS_VERSION
      .version = H5FD_CLASS_VERSION,
      .value = 400, // from the range that needs no registration; it is not stored in the file
#endif
      .name = "collect-h5",
      .maxaddr = INT64_MAX,
      .fc_degree = H5F_CLOSE_STRONG,
      .open = storage_open,
      .close = storage_close,
      .cmp = storage_compare,
      .query = storage_features,
      .get_eoa = storage_get_eoa,
      .set_eoa = storage_set_eoa,
      .get_eof = storage_get_eof,
      .read = storage_read,
      .write = storage_write,
      .truncate = storage_truncate,
      .fl_map = H5FD_FLMAP_DICHOTOMY,
  };
  return H5FDregister(&class);
}
