#include "qapx/io/detail/hdf5.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <type_traits>

#include "qapx/io/output.hpp"

namespace qapx::io::hdf5 {
namespace {

constexpr hsize_t kCompactBytes = 32 << 10;  // An object header holds up to 64 KiB.
constexpr hsize_t kChunkBytes = 1 << 20;
constexpr unsigned kCompactAttributes = 64;

/// Passes a result on, or throws with the innermost of HDF5's messages.
template <class Result>
Result check(Result result) {
  if (result >= 0) return result;
  std::string message = "HDF5 failed";
  const H5E_walk2_t take_first = [](unsigned depth, const H5E_error2_t* error, void* text) {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_first, &message);
  std::erase(message, '\n');
  throw Error(message);
}

/// Failures become exceptions, not printed stacks. HDF5 keeps this choice for each thread.
void silence_errors() { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); }

Handle file_access() {
  silence_errors();
  Handle access(H5Pcreate(H5P_FILE_ACCESS));
  // The 1.10 format is the first with checksums on all metadata.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110));
  // No file is changed once others can see it, and many cluster file systems refuse locks.
  check(H5Pset_file_locking(access, false, true));
  return access;
}

/// Makes HDF5's in-memory driver keep its file in `image`, where it outlasts the closing.
void keep_in_memory(hid_t access, std::string& image) {
  H5FD_file_image_callbacks_t callbacks{};
  callbacks.image_realloc = [](void*, std::size_t size, H5FD_file_image_op_t,
                               void* owner) -> void* {
    auto& bytes = *static_cast<std::string*>(owner);
    try {
      bytes.resize(size);
    } catch (const std::bad_alloc&) {
      return nullptr;  // No exception may pass through C.
    }
    return bytes.data();
  };
  callbacks.image_free = [](void*, H5FD_file_image_op_t, void*) { return herr_t{0}; };
  callbacks.udata_copy = [](void* owner) { return owner; };
  callbacks.udata_free = [](void*) { return herr_t{0}; };
  callbacks.udata = &image;
  check(H5Pset_fapl_core(access, kChunkBytes, false));
  check(H5Pset_file_image_callbacks(access, &callbacks));
}

template <class T>
hid_t native_type() {
  if constexpr (std::is_same_v<T, std::uint8_t>) return H5T_NATIVE_UINT8;
  if constexpr (std::is_same_v<T, int>) return H5T_NATIVE_INT;
  if constexpr (std::is_same_v<T, std::int64_t>) return H5T_NATIVE_INT64;
  if constexpr (std::is_same_v<T, std::uint64_t>) return H5T_NATIVE_UINT64;
  if constexpr (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
}

Handle string_type(std::size_t width) {
  Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, width));
  check(H5Tset_strpad(type, H5T_STR_NULLPAD));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

std::vector<std::string> unpadded(const std::string& padded, std::size_t width) {
  std::vector<std::string> texts;
  texts.reserve(padded.size() / width);
  for (std::size_t at = 0; at < padded.size(); at += width) {
    texts.emplace_back(&padded[at], ::strnlen(&padded[at], width));
  }
  return texts;
}

hsize_t element_count(const std::vector<hsize_t>& shape) {
  return std::accumulate(shape.begin(), shape.end(), hsize_t{1}, std::multiplies());
}

/// A small dataset lives in its header, under the header's checksum; a large one in equal chunks
/// with checksums of their own.
Handle dataset_layout(std::vector<hsize_t> shape, hsize_t bytes) {
  Handle layout(H5Pcreate(H5P_DATASET_CREATE));
  if (bytes > kCompactBytes) {
    const hsize_t chunks = (bytes + kChunkBytes - 1) / kChunkBytes;
    shape.front() = (shape.front() + chunks - 1) / chunks;
    check(H5Pset_chunk(layout, static_cast<int>(shape.size()), shape.data()));
    check(H5Pset_fletcher32(layout));
  } else if (bytes > 0) {
    check(H5Pset_layout(layout, H5D_COMPACT));
  }
  return layout;
}

void write_raw(hid_t group, Kind kind, const char* name, hid_t type,
               const std::vector<hsize_t>& shape, const void* data) {
  const Handle space(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
  if (kind == Kind::attribute) {
    const Handle attribute(H5Acreate2(group, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
    check(H5Awrite(attribute, type, data));
    return;
  }
  const hsize_t bytes = element_count(shape) * H5Tget_size(type);
  const Handle dataset(
      H5Dcreate2(group, name, type, space, H5P_DEFAULT, dataset_layout(shape, bytes), H5P_DEFAULT));
  if (bytes > 0) check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
}

/// An attribute or a dataset, open for reading.
class Source {
 public:
  Source(hid_t group, Kind kind, const std::string& name)
      : attribute_(kind == Kind::attribute),
        id_((attribute_ ? H5Aopen : H5Dopen2)(group, name.c_str(), H5P_DEFAULT)) {}

  [[nodiscard]] Handle type() const {
    return Handle((attribute_ ? H5Aget_type : H5Dget_type)(id_));
  }

  [[nodiscard]] std::vector<hsize_t> shape() const {
    const Handle space((attribute_ ? H5Aget_space : H5Dget_space)(id_));
    std::vector<hsize_t> extents(check(H5Sget_simple_extent_ndims(space)));
    check(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
    return extents;
  }

  void read(hid_t as, void* data) const {
    check(attribute_ ? H5Aread(id_, as, data)
                     : H5Dread(id_, as, H5S_ALL, H5S_ALL, H5P_DEFAULT, data));
  }

 private:
  bool attribute_;
  Handle id_;
};

/// The dataspace of a vector or a matrix, with `count` elements from the row `first` selected.
Handle slice_of(hid_t dataset, hsize_t first, hsize_t count) {
  Handle space(H5Dget_space(dataset));
  std::vector<hsize_t> extents(H5S_MAX_RANK, 1);
  std::vector<hsize_t> start(H5S_MAX_RANK, 0);
  check(H5Sget_simple_extent_dims(space, extents.data(), nullptr));
  start[0] = first;
  extents[0] = count / std::max<hsize_t>(1, extents[1]);
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, extents.data(), nullptr));
  return space;
}

H5T_class_t class_of(hid_t group, const std::string& name) {
  const hid_t dataset = H5Dopen2(group, name.c_str(), H5P_DEFAULT);
  return dataset < 0 ? H5T_NO_CLASS : H5Tget_class(Handle(H5Dget_type(Handle(dataset))));
}

void read_elements(hid_t group, const std::string& name, hid_t type, hsize_t first, hsize_t count,
                   void* data) {
  silence_errors();
  const Handle dataset(H5Dopen2(group, name.c_str(), H5P_DEFAULT));
  const Handle layout(H5Dget_create_plist(dataset));
  for (int k = 0; k < H5Pget_nfilters(layout); ++k) {
    const H5Z_filter_t filter =
        H5Pget_filter2(layout, k, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    throw Error("this HDF5 lacks its compression filter " + std::to_string(filter) +
                "; save it with gzip or none");
  }
  check(H5Dread(dataset, type, Handle(H5Screate_simple(1, &count, nullptr)),
                slice_of(dataset, first, count), H5P_DEFAULT, data));
}

}  // namespace

Handle::Handle(hid_t id) : id_(check(id)) {}

Handle::~Handle() {
  if (id_ >= 0) H5Idec_ref(id_);
}

// HDF5 1.10 crashes when a write fails, as on a full disk, so it is given memory to write to.
void Group::create_file(const std::filesystem::path& path,
                        const std::function<void(const Group&)>& fill) {
  std::string image;
  std::size_t size = 0;
  {
    const Handle access = file_access();
    keep_in_memory(access, image);
    const Handle file(H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, access));
    fill(Group(H5Gopen2(file, "/", H5P_DEFAULT)));
    check(H5Fflush(file, H5F_SCOPE_LOCAL));
    size = check(H5Fget_file_image(file, nullptr, 0));
  }
  image.resize(size);
  // `path` is already a draft, which the caller publishes.
  Output output(path, Output::Mode::grow);
  output.write_unpacked(image);
  output.close();
}

Group Group::create_on_disk(const std::filesystem::path& path) {
  const Handle file(H5Fcreate(path.c_str(), H5F_ACC_EXCL, H5P_DEFAULT, file_access()));
  return Group(H5Gopen2(file, "/", H5P_DEFAULT));
}

Group Group::open_file(const std::filesystem::path& path) {
  const Handle access = file_access();
  const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
  return Group(H5Gopen2(file, "/", H5P_DEFAULT));
}

Group Group::create(const std::string& name) const {
  const Handle layout(H5Pcreate(H5P_GROUP_CREATE));
  check(H5Pset_attr_phase_change(layout, kCompactAttributes, kCompactAttributes));
  return Group(H5Gcreate2(id_, name.c_str(), H5P_DEFAULT, layout, H5P_DEFAULT));
}

Group Group::open(const std::string& name) const {
  return Group(H5Gopen2(id_, name.c_str(), H5P_DEFAULT));
}

std::vector<std::string> Group::children() const {
  std::vector<std::string> names;
  const H5L_iterate_t collect = [](hid_t, const char* name, const H5L_info_t*, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return herr_t{0};
  };
  check(H5Literate(id_, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, collect, &names));
  return names;
}

bool Group::has_child(const std::string& name) const {
  return check(H5Lexists(id_, name.c_str(), H5P_DEFAULT)) > 0;
}

bool Group::has_attribute(const std::string& name) const {
  return check(H5Aexists(id_, name.c_str())) > 0;
}

bool Group::holds_integers(Kind kind, const std::string& name) const {
  return H5Tget_class(Source(id_, kind, name).type()) == H5T_INTEGER;
}

bool Group::holds_numbers(const std::string& name) const {
  const H5T_class_t kind = class_of(id_, name);
  return kind == H5T_INTEGER || kind == H5T_FLOAT;
}

bool Group::holds_text(const std::string& name) const { return class_of(id_, name) == H5T_STRING; }

void Group::copy_child(const std::string& name, const Group& destination) const {
  check(H5Ocopy(id_, name.c_str(), destination.id_, name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
}

template <class T>
void Group::write(Kind kind, const std::string& name, const Array<T>& array) const {
  if constexpr (std::is_same_v<T, std::string>) {
    std::size_t width = 1;
    for (const std::string& text : array.values) width = std::max(width, text.size());
    std::string padded;
    for (const std::string& text : array.values) padded.append(text).append(width - text.size(), 0);
    write_raw(id_, kind, name.c_str(), string_type(width), array.shape, padded.data());
  } else {
    write_raw(id_, kind, name.c_str(), native_type<T>(), array.shape, array.values.data());
  }
}

template <class T>
Array<T> Group::read(Kind kind, const std::string& name) const {
  const Source source(id_, kind, name);
  Array<T> array{{}, source.shape()};
  array.values.resize(element_count(array.shape));
  if (array.values.empty()) return array;
  if constexpr (std::is_same_v<T, std::string>) {
    const std::size_t width = H5Tget_size(source.type());
    std::string padded(array.values.size() * width, '\0');
    source.read(string_type(width), padded.data());
    array.values = unpadded(padded, width);
  } else {
    source.read(native_type<T>(), array.values.data());
  }
  return array;
}

template <class T>
void Group::extend(const std::string& name, std::span<const T> values) const {
  const hsize_t count = values.size();
  if (!has_child(name)) {
    const hsize_t empty = 0;
    const hsize_t unlimited = H5S_UNLIMITED;
    const hsize_t chunk = std::clamp<hsize_t>(count, 1, kChunkBytes / sizeof(T));
    const Handle layout(H5Pcreate(H5P_DATASET_CREATE));
    check(H5Pset_chunk(layout, 1, &chunk));
    check(H5Pset_fletcher32(layout));
    const Handle space(H5Screate_simple(1, &empty, &unlimited));
    const Handle created(
        H5Dcreate2(id_, name.c_str(), native_type<T>(), space, H5P_DEFAULT, layout, H5P_DEFAULT));
  }
  if (count == 0) return;
  const hsize_t size = shape(name).front() + count;
  const Handle dataset(H5Dopen2(id_, name.c_str(), H5P_DEFAULT));
  check(H5Dset_extent(dataset, &size));
  check(H5Dwrite(dataset, native_type<T>(), Handle(H5Screate_simple(1, &count, nullptr)),
                 slice_of(dataset, size - count, count), H5P_DEFAULT, values.data()));
}

template <class T>
void Group::read_slice(const std::string& name, hsize_t first, std::span<T> values) const {
  if (!values.empty())
    read_elements(id_, name, native_type<T>(), first, values.size(), values.data());
}

std::vector<std::string> Group::read_as_text(const std::string& name, hsize_t first,
                                             hsize_t count) const {
  constexpr std::size_t kLongest = 64;  // Longer strings of fixed length are cut.
  std::vector<std::string> texts;
  const Handle stored = Source(id_, Kind::dataset, name).type();
  const auto read_integers = [&]<class T>(std::vector<T> numbers) {
    read_slice(name, first, std::span(numbers));
    for (const T number : numbers) texts.push_back(std::to_string(number));
  };
  if (H5Tget_class(stored) == H5T_INTEGER && is_signed(name)) {
    read_integers(std::vector<std::int64_t>(count));
  } else if (H5Tget_class(stored) == H5T_INTEGER) {
    read_integers(std::vector<std::uint64_t>(count));
  } else if (check(H5Tis_variable_str(stored)) > 0) {
    std::vector<char*> strings(count);
    read_elements(id_, name, stored, first, count, static_cast<void*>(strings.data()));
    for (char* const text : strings) {
      texts.emplace_back(text != nullptr ? text : "");
      H5free_memory(text);
    }
  } else {
    const Handle type = string_type(kLongest);
    check(H5Tset_cset(type, H5Tget_cset(stored)));
    std::string padded(count * kLongest, '\0');
    read_elements(id_, name, type, first, count, padded.data());
    texts = unpadded(padded, kLongest);
  }
  return texts;
}

std::vector<hsize_t> Group::shape(const std::string& name) const {
  return Source(id_, Kind::dataset, name).shape();
}

bool Group::is_signed(const std::string& name) const {
  return H5Tget_sign(Source(id_, Kind::dataset, name).type()) == H5T_SGN_2;
}

hsize_t Group::flush() const {
  const Handle file(H5Iget_file_id(id_));
  check(H5Fflush(file, H5F_SCOPE_LOCAL));
  return check(H5Fget_file_image(file, nullptr, 0));
}

#define QAPX_INSTANTIATE(T)                                                  \
  template void Group::extend(const std::string&, std::span<const T>) const; \
  template void Group::read_slice(const std::string&, hsize_t, std::span<T>) const
QAPX_INSTANTIATE(std::uint8_t);
QAPX_INSTANTIATE(std::uint64_t);
QAPX_INSTANTIATE(double);
#undef QAPX_INSTANTIATE

#define QAPX_INSTANTIATE(T)                                                    \
  template void Group::write(Kind, const std::string&, const Array<T>&) const; \
  template Array<T> Group::read(Kind, const std::string&) const
QAPX_INSTANTIATE(std::uint8_t);
QAPX_INSTANTIATE(int);
QAPX_INSTANTIATE(std::int64_t);
QAPX_INSTANTIATE(std::uint64_t);
QAPX_INSTANTIATE(double);
QAPX_INSTANTIATE(std::string);
#undef QAPX_INSTANTIATE

}  // namespace qapx::io::hdf5
