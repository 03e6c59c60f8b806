// The little of HDF5 that qapx needs: groups, attributes and arrays. Every byte written
// is under a checksum, which is why strings have a fixed length: HDF5 has none for its string heap.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <hdf5.h>

namespace qapx::io::hdf5 {

struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Owns an identifier of any kind.
class Handle {
 public:
  /// Throws Error if `id` is the result of a failed call.
  explicit Handle(hid_t id);
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle();

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// A vector, or a matrix in row-major order.
template <class T>
struct Array {
  std::vector<T> values;
  std::vector<hsize_t> shape;  ///< Empty for a scalar.
};

/// Where an array is kept. Attributes suit single values.
enum class Kind { attribute, dataset };

class Group {
 public:
  /// Writes a new file with what `fill` puts into its root group.
  static void create_file(const std::filesystem::path& path,
                          const std::function<void(const Group&)>& fill);
  /// The root group of a new file that is written as it grows, by `extend`. HDF5 1.10 crashes when
  /// a write fails, so the caller must reserve the space first.
  static Group create_on_disk(const std::filesystem::path& path);
  /// The root group, for reading. The file closes with the last of its groups.
  static Group open_file(const std::filesystem::path& path);

  [[nodiscard]] Group create(const std::string& name) const;
  [[nodiscard]] Group open(const std::string& name) const;
  [[nodiscard]] std::vector<std::string> children() const;
  [[nodiscard]] bool has_child(const std::string& name) const;
  [[nodiscard]] bool has_attribute(const std::string& name) const;
  [[nodiscard]] bool holds_integers(Kind kind, const std::string& name) const;
  /// Whether `name` is a dataset of integers or reals.
  [[nodiscard]] bool holds_numbers(const std::string& name) const;
  [[nodiscard]] bool holds_text(const std::string& name) const;
  void copy_child(const std::string& name, const Group& destination) const;

  /// T is std::uint8_t, int, std::int64_t, std::uint64_t, double or std::string.
  template <class T>
  void write(Kind kind, const std::string& name, const Array<T>& array) const;
  template <class T>
  [[nodiscard]] Array<T> read(Kind kind, const std::string& name) const;

  /// Adds to the end of a vector of numbers, which the first call creates. That call sets the size
  /// of its chunks, to at most `values.size()`.
  template <class T>
  void extend(const std::string& name, std::span<const T> values) const;
  /// Fills `values` from a vector or a matrix of numbers, starting at its row `first`.
  template <class T>
  void read_slice(const std::string& name, hsize_t first, std::span<T> values) const;
  /// `count` elements of a vector of strings or integers, from `first`.
  [[nodiscard]] std::vector<std::string> read_as_text(const std::string& name, hsize_t first,
                                                      hsize_t count) const;
  [[nodiscard]] std::vector<hsize_t> shape(const std::string& name) const;
  [[nodiscard]] bool is_signed(const std::string& name) const;
  /// Writes out what is buffered, and returns the size of the file's content.
  [[nodiscard]] hsize_t flush() const;

 private:
  explicit Group(hid_t id) : id_(id) {}

  Handle id_;
};

}  // namespace qapx::io::hdf5
