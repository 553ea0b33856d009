#include "shim.h"

#include <stdio.h>
#include <string.h>

static _Thread_local int has_turn, silenced;

int shim_has_turn(void) { return has_turn; }

void shim_set_turn(int has) { has_turn = has; }

// A thread-safe build keeps its setting for printing errors in each thread.
void shim_silence_thread(void) {
  if (!silenced) H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
  silenced = 1;
}

int shim_start(void) {
  H5dont_atexit();
  if (H5open() < 0) return -1;
  // A file must read the same everywhere, and never make us load code.
  H5PLset_loading_state(0);
  // By default the library hands its spare blocks back to malloc all the time.
  H5set_free_list_limits(8 << 20, 2 << 20, 8 << 20, 2 << 20, 8 << 20, 2 << 20);
  return H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

static herr_t innermost(unsigned n, const H5E_error2_t *error, void *data) {
  shim_buffer *out = data;
  if (n == 0 && error->desc) snprintf(out->data, out->cap, "%s", error->desc);
  return 0;
}

void shim_last_error(char *text, size_t size) {
  shim_buffer out = {text, 0, size};
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, innermost, &out);
  H5Eclear2(H5E_DEFAULT);
}

hid_t shim_create(const char *name, hid_t fcpl, hid_t fapl) { return H5Fcreate(name, H5F_ACC_TRUNC, fcpl, fapl); }

hid_t shim_open(const char *name, int writable, hid_t fapl) {
  return H5Fopen(name, writable ? H5F_ACC_RDWR : H5F_ACC_RDONLY, fapl);
}

// Appends a tag, then name with its NUL.
static herr_t append(shim_buffer *out, char tag, const char *name) {
  size_t size = strlen(name) + 1, need = out->len + 1 + size;
  if (need > out->cap) {
    char *grown = realloc(out->data, 2 * need);
    if (!grown) return -1;
    out->data = grown;
    out->cap = 2 * need;
  }
  out->data[out->len] = tag;
  memcpy(out->data + out->len + 1, name, size);
  out->len = need;
  return 0;
}

#if H5_VERSION_GE(1, 12, 0)
#define link_info H5L_info2_t
#define iterate_links H5Literate2
#define describe_link H5Lget_info2
#else
#define link_info H5L_info_t
#define iterate_links H5Literate
#define describe_link H5Lget_info
#endif

// Returns the address that a hard link leads to, or 0 for another link.
int64_t shim_link_address(hid_t group, const char *name) {
  link_info info;
  int64_t address;
  if (describe_link(group, name, &info, H5P_DEFAULT) < 0) return -1;
  if (info.type != H5L_TYPE_HARD) return 0;
  memcpy(&address, &info.u, sizeof address);
  return address;
}

// Returns the H5L_type_t of a link, and unless that is hard, the size of its value.
int shim_link_kind(hid_t group, const char *name, size_t *size) {
  link_info info;
  if (describe_link(group, name, &info, H5P_DEFAULT) < 0) return -1;
  if (info.type != H5L_TYPE_HARD) *size = info.u.val_size;
  return info.type;
}

static herr_t add_link(hid_t group, const char *name, const link_info *info, void *out) {
  (void)group;
  return append(out, info->type == H5L_TYPE_HARD ? 'h' : 's', name);
}

herr_t shim_links(hid_t group, shim_buffer *out) {
  H5G_info_t info;
  unsigned order = 0;
  hid_t gcpl = H5Gget_create_plist(group);
  if (gcpl < 0) return -1;
  H5Pget_link_creation_order(gcpl, &order);
  H5Pclose(gcpl);
  if (H5Gget_info(group, &info) < 0) return -1;
  // An index is in order by nature; asking for that order sorts a copy of all the links.
  int indexed = order & H5P_CRT_ORDER_INDEXED && info.storage_type == H5G_STORAGE_TYPE_DENSE;
  return iterate_links(group, order ? H5_INDEX_CRT_ORDER : H5_INDEX_NAME, indexed ? H5_ITER_NATIVE : H5_ITER_INC, NULL,
                       add_link, out);
}

static herr_t add_attr(hid_t object, const char *name, const H5A_info_t *info, void *out) {
  (void)object, (void)info;
  return append(out, 'a', name);
}

herr_t shim_attr_names(hid_t object, shim_buffer *out) {
  return H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, add_attr, out);
}

shim_identity shim_identify(hid_t group, const char *name) {
  shim_identity id = {-1, 0, 0};
#if H5_VERSION_GE(1, 12, 0)
  H5O_info2_t info;
  if (H5Oget_info_by_name3(group, name, &info, H5O_INFO_BASIC, H5P_DEFAULT) < 0) return id;
  memcpy(&id.address, &info.token, sizeof id.address);
#else
  H5O_info_t info;
  if (H5Oget_info_by_name2(group, name, &info, H5O_INFO_BASIC, H5P_DEFAULT) < 0) return id;
  id.address = info.addr;
#endif
  id.kind = info.type;
  id.names = info.rc;
  return id;
}

shim_dims shim_extent(hid_t space) {
  shim_dims d = {H5Sget_simple_extent_ndims(space), {0}};
  if (d.rank == 0 && H5Sget_simple_extent_type(space) == H5S_NULL) d.rank = SHIM_NULL_SPACE;
  if (d.rank > 0 && d.rank <= 3) d.rank = H5Sget_simple_extent_dims(space, d.n, NULL);
  return d;
}

herr_t shim_write_chunk(hid_t dataset, shim_dims at, const void *data, size_t size) {
  return H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, at.n, size, data);
}

int64_t shim_chunk_size(hid_t dataset, shim_dims at) {
  hsize_t size;
  return H5Dget_chunk_storage_size(dataset, at.n, &size) < 0 ? -1 : (int64_t)size;
}

// Returns the mask of the filters that were skipped for this chunk.
int64_t shim_read_chunk(hid_t dataset, shim_dims at, void *data, size_t size) {
  uint32_t skipped;
#if H5_VERSION_GE(2, 0, 0)
  herr_t status = H5Dread_chunk2(dataset, H5P_DEFAULT, at.n, &skipped, data, &size);
#else
  (void)size;
  herr_t status = H5Dread_chunk(dataset, H5P_DEFAULT, at.n, &skipped, data);
#endif
  return status < 0 ? -1 : (int64_t)skipped;
}

herr_t shim_write_string(hid_t attr, hid_t type, const char *text) { return H5Awrite(attr, type, &text); }

hid_t shim_decode_type(const void *data, size_t size) {
#if H5_VERSION_GE(2, 0, 0)
  return H5Tdecode2(data, size);
#else
  (void)size;
  return H5Tdecode(data);
#endif
}
