// A thin layer over HDF5's C library. Every byte that it writes is under a checksum: strings have
// fixed lengths, since the heap of variable ones has none.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "store/settings.hpp"

namespace ssvm::h5 {

/// Raised whenever a change would mislead an older reader. Each version stays readable.
inline constexpr int format_version = 4;

using Dimensions = std::vector<std::size_t>;

/// One column of a table: numbers, or else texts.
struct Column {
  std::string name;
  std::vector<double> numbers = {};
  std::vector<std::string> texts = {};
};

/// Valid only inside write_file() or read_file(), which let one thread at a time use the library.
class Group {
 public:
  explicit Group(std::int64_t id);

  Group create(const std::string& name) const;
  Group open(const std::string& name) const;
  bool has(const std::string& name) const;
  std::vector<std::string> children() const;

  void set(const std::string& name, const Value& value) const;
  void set_all(const Settings& values) const;
  Settings attributes() const;

  /// T is a floating-point number or an unsigned integer, of 32 or 64 bits. With no dimensions, it is a list.
  template <class T>
  void write(const std::string& name, const std::vector<T>& values, Dimensions dimensions = {}) const;
  template <class T>
  std::vector<T> read(const std::string& name) const;
  Dimensions dimensions(const std::string& name) const;

  void write_texts(const std::string& name, std::span<const std::string> texts) const;
  std::vector<std::string> read_texts(const std::string& name) const;
  void write_table(const std::string& name, std::span<const Column> columns, std::size_t rows) const;

 private:
  std::shared_ptr<const std::int64_t> id_;
};

/// Writes the file whole or not at all. `kind` says what it holds, and it replaces only a file of that kind.
void write_file(const std::filesystem::path& path, const std::string& kind,
                const std::function<void(const Group&)>& fill);

/// Throws InputError if the file is damaged, foreign, of another kind or of a newer format.
void read_file(const std::filesystem::path& path, const std::string& kind,
               const std::function<void(const Group&)>& take);

/// The kind that write_file() gave the file, in any version; empty if it is foreign, or too damaged to tell.
std::string kind_of(const std::filesystem::path& path);

/// Refuses a path that write_file() would refuse.
void require_replaceable(const std::filesystem::path& path, const std::string& kind);

}  // namespace ssvm::h5
